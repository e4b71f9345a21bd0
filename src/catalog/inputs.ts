import { z } from 'zod';
import type { categories, shops } from './tables.js';
import { categoryFields, check, MAX_CATEGORIES_PER_SHOP, shopFields } from './validation.js';

export type ShopColumns = Partial<typeof shops.$inferInsert>;
export type CategoryColumns = Partial<typeof categories.$inferInsert>;

type Clearable<Fields extends Record<string, z.ZodType>> = {
  [Name in keyof Fields]: z.ZodOptional<z.ZodNullable<Fields[Name]>>;
};

function clearable<Fields extends Record<string, z.ZodType>>(fields: Fields): Clearable<Fields> {
  const entries = Object.entries(fields).map(([name, field]) => [name, field.nullish()]);
  return Object.fromEntries(entries) as Clearable<Fields>;
}

const { name, latitude, longitude, ...plainFields } = shopFields;

const shopInput = z.object({
  name: name.optional(),
  ...clearable({
    ...plainFields,
    location: z.object({ latitude, longitude }),
    categoryIds: z
      .array(z.string())
      .max(MAX_CATEGORIES_PER_SHOP, `must hold at most ${MAX_CATEGORIES_PER_SHOP} ids`),
  }),
});

const categoryInput = z.object({ ...clearable(categoryFields), name: categoryFields.name.optional() });

export type ShopInput = { [Name in keyof z.input<typeof shopInput>]?: unknown };
export type CategoryInput = { [Name in keyof z.input<typeof categoryInput>]?: unknown };

/** The columns that an input sets. An absent field sets none, and null clears. */
export function shopColumns(input: ShopInput): ShopColumns {
  const { location, categoryIds, images, ...plain } = check(shopInput, input);
  const columns: ShopColumns = plain;
  if (location !== undefined) Object.assign(columns, location ?? { latitude: null, longitude: null });
  if (categoryIds !== undefined) columns.categoryIds = [...new Set(categoryIds)].map(BigInt);
  if (images !== undefined) columns.images = images ?? [];
  return columns;
}

export function categoryColumns(input: CategoryInput): CategoryColumns {
  const { sort, ...plain } = check(categoryInput, input);
  return sort === undefined ? plain : { ...plain, sort: sort ?? 0 };
}
