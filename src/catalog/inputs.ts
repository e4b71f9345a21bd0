import { z } from 'zod';
import { badInput } from '../base/errors.js';
import { fillEmpty, type ShopFieldName } from './shop-fields.js';
import type { categories, shops } from './tables.js';
import { categoryFields, checkInput, shopFields } from './validation.js';

export type ShopColumns = Partial<typeof shops.$inferInsert>;
export type CategoryColumns = Partial<typeof categories.$inferInsert>;

type Clearable<Fields extends Record<string, z.ZodType>> = {
  [Name in keyof Fields]: z.ZodOptional<z.ZodNullable<Fields[Name]>>;
};

function clearable<Fields extends Record<string, z.ZodType>>(fields: Fields): Clearable<Fields> {
  const entries = Object.entries(fields).map(([name, field]) => [name, field.nullish()]);
  return Object.fromEntries(entries) as Clearable<Fields>;
}

const { name, latitude, longitude, locationAccuracy, categoryIds, ...plainFields } = shopFields;

const shopInput = z.object({
  name: name.optional(),
  ...clearable({ ...plainFields, location: z.object({ latitude, longitude }), categoryIds }),
  ...clearable({
    addCategoryIds: categoryIds,
    removeCategoryIds: categoryIds,
    mergeAttributes: plainFields.attributes,
  }),
});

const categoryInput = z.object({ ...clearable(categoryFields), name: categoryFields.name.optional() });

export type ShopInput = { [Name in keyof z.input<typeof shopInput>]?: unknown };
export type CategoryInput = { [Name in keyof z.input<typeof categoryInput>]?: unknown };

/** The columns that an input sets outright, and its changes that depend on what a shop has. */
export interface ShopEdit {
  columns: ShopColumns;
  addCategoryIds: bigint[];
  removeCategoryIds: bigint[];
  mergeAttributes: Record<string, unknown>;
}

/** An absent field changes nothing, and null clears. */
export function shopEdit(input: ShopInput): ShopEdit {
  const { location, addCategoryIds, removeCategoryIds, mergeAttributes, ...plain } = checkInput(
    shopInput,
    input,
  );
  if (plain.categoryIds !== undefined && (addCategoryIds || removeCategoryIds))
    throw badInput(
      'categoryIds replaces all categories, so it cannot come with addCategoryIds or removeCategoryIds.',
    );
  if (plain.attributes !== undefined && mergeAttributes)
    throw badInput('attributes replaces all attributes, so it cannot come with mergeAttributes.');
  if (addCategoryIds?.some((id) => removeCategoryIds?.includes(id)))
    throw badInput('addCategoryIds and removeCategoryIds name the same category.');

  const columns: Partial<Record<ShopFieldName, unknown>> = plain;
  if (location !== undefined)
    Object.assign(columns, { latitude: null, longitude: null, locationAccuracy: null }, location);
  fillEmpty(columns);
  return {
    columns: columns as ShopColumns,
    addCategoryIds: addCategoryIds ?? [],
    removeCategoryIds: removeCategoryIds ?? [],
    mergeAttributes: mergeAttributes ?? {},
  };
}

export function onlySetsColumns({ addCategoryIds, removeCategoryIds, mergeAttributes }: ShopEdit): boolean {
  return addCategoryIds.length + removeCategoryIds.length + Object.keys(mergeAttributes).length === 0;
}

export function categoryColumns(input: CategoryInput): CategoryColumns {
  const { sort, ...plain } = checkInput(categoryInput, input);
  return sort === undefined ? plain : { ...plain, sort: sort ?? 0 };
}
