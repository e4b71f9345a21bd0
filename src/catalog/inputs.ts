import { z } from 'zod';
import { fillEmpty, type ShopFieldName } from './shop-fields.js';
import type { categories, shops } from './tables.js';
import { categoryFields, check, shopFields } from './validation.js';

export type ShopColumns = Partial<typeof shops.$inferInsert>;
export type CategoryColumns = Partial<typeof categories.$inferInsert>;

type Clearable<Fields extends Record<string, z.ZodType>> = {
  [Name in keyof Fields]: z.ZodOptional<z.ZodNullable<Fields[Name]>>;
};

function clearable<Fields extends Record<string, z.ZodType>>(fields: Fields): Clearable<Fields> {
  const entries = Object.entries(fields).map(([name, field]) => [name, field.nullish()]);
  return Object.fromEntries(entries) as Clearable<Fields>;
}

const { name, latitude, longitude, categoryIds, ...plainFields } = shopFields;

const shopInput = z.object({
  name: name.optional(),
  ...clearable({ ...plainFields, location: z.object({ latitude, longitude }), categoryIds }),
});

const categoryInput = z.object({ ...clearable(categoryFields), name: categoryFields.name.optional() });

export type ShopInput = { [Name in keyof z.input<typeof shopInput>]?: unknown };
export type CategoryInput = { [Name in keyof z.input<typeof categoryInput>]?: unknown };

/** The columns that an input sets. An absent field sets none, and null clears. */
export function shopColumns(input: ShopInput): ShopColumns {
  const { location, ...plain } = check(shopInput, input);
  const columns: Partial<Record<ShopFieldName, unknown>> = plain;
  if (location !== undefined) Object.assign(columns, location ?? { latitude: null, longitude: null });
  fillEmpty(columns);
  return columns as ShopColumns;
}

export function categoryColumns(input: CategoryInput): CategoryColumns {
  const { sort, ...plain } = check(categoryInput, input);
  return sort === undefined ? plain : { ...plain, sort: sort ?? 0 };
}
