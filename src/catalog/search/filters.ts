import { eq, type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { z } from 'zod';
import { shops } from '../tables.js';
import { searchText, shopFields } from '../validation.js';
import { searchName } from './columns.js';
import { withinMeters } from './sphere.js';

export interface FilterDeclaration<Value> {
  /** Checks what a client sent. Undefined stands for no condition. */
  readonly input: z.ZodType<Value | undefined>;
  /** Results are cached until one of these changes. `where` can see no other column. */
  readonly reads: readonly PgColumn[];
  where(value: Value): SQL;
}

/** Null and absent mean the same, and must give the same cache key. */
function optional<T>(input: z.ZodType<T>): z.ZodType<T | undefined> {
  return input.nullish().transform((value) => value ?? undefined);
}

function filter<Value>(declaration: FilterDeclaration<Value>): FilterDeclaration<Value> {
  return { ...declaration, input: optional(declaration.input) };
}

const { latitude, longitude } = shopFields;

/** One for each field of the schema's `ShopFilter`. */
export const FILTERS = {
  text: filter<string>({
    input: searchText.transform((text) => text || undefined),
    reads: [searchName],
    // Wildcards are escaped after folding, which turns a full-width percent sign into a plain one.
    where: (text) =>
      sql`search_name like '%' || regexp_replace(breakwater.fold(${text}), '([%_\\\\])', '\\\\\\1', 'g') || '%'`,
  }),
  categoryId: filter({
    input: z.string(),
    reads: [shops.categoryIds],
    where: (id) => sql`category_ids @> array[${id}::bigint]`,
  }),
  near: filter({
    input: z.object({
      latitude,
      longitude,
      radiusMeters: optional(z.number().min(0, 'must not be negative')),
    }),
    reads: [shops.latitude, shops.longitude],
    where: (near) => withinMeters(near, near.radiusMeters),
  }),
  bounds: filter({
    input: z
      .object({ south: latitude, west: longitude, north: latitude, east: longitude })
      .refine(({ south, north }) => south <= north, 'must not have south above north'),
    reads: [shops.latitude, shops.longitude],
    where: ({ south, west, north, east }) =>
      sql`latitude between ${south} and ${north}
        and (longitude >= ${west} ${sql.raw(west > east ? 'or' : 'and')} longitude <= ${east})`,
  }),
  source: filter({
    input: shopFields.source,
    reads: [shops.source],
    where: (name) => eq(shops.source, name),
  }),
  externalId: filter({
    input: shopFields.externalId,
    reads: [shops.externalId],
    where: (id) => eq(shops.externalId, id),
  }),
};

type Filters = typeof FILTERS;

export type Filter = { [Name in keyof Filters]?: z.output<Filters[Name]['input']> };

export const filterInput = z.object(
  Object.fromEntries(Object.entries(FILTERS).map(([name, { input }]) => [name, input])),
) as z.ZodType<Filter>;

/** The conditions that a filter sets, each with its value. */
export function conditionsOf(filter: Filter): [declaration: FilterDeclaration<unknown>, value: unknown][] {
  return Object.entries(filter).flatMap(([name, value]) =>
    value === undefined ? [] : [[FILTERS[name as keyof Filters], value]],
  );
}
