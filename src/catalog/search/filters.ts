import { eq, type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { z } from 'zod';
import type { Cell } from '../cells/cell.js';
import type { Leaf } from '../cells/leaf.js';
import { shops } from '../tables.js';
import { searchText, shopFields } from '../validation.js';
import { searchName } from './columns.js';
import { metersToChord, Origin } from './sphere.js';

/** A condition as cells test it. A row must pass each part that it has. */
export interface CellTest {
  /** False for a cell that holds no match. Only a condition that needs a location may have this. */
  mayHold?(cell: Cell): boolean;
  rowsOf?(leaf: Leaf): readonly number[];
  matches?(leaf: Leaf, row: number): boolean;
}

export interface FilterDeclaration<Value> {
  /** Checks what a client sent. Undefined stands for no condition. */
  readonly input: z.ZodType<Value | undefined>;
  /** Results are cached until one of these changes. `where` can see no other column. */
  readonly reads: readonly PgColumn[];
  where(value: Value): SQL;
  /** The same condition, if a leaf holds what it reads. Searches with any other condition run in SQL. */
  inCells?(value: Value): CellTest;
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
    inCells: (id) => ({ rowsOf: (leaf) => leaf.rowsInCategory(id) }),
  }),
  near: filter({
    input: z.object({
      latitude,
      longitude,
      radiusMeters: optional(z.number().min(0, 'must not be negative')),
    }),
    reads: [shops.latitude, shops.longitude],
    where(near) {
      const reach = metersToChord(near.radiusMeters);
      return sql`latitude is not null and ${reach === undefined ? sql`true` : new Origin(near).withinSql(reach)}`;
    },
    inCells(near) {
      const reach = metersToChord(near.radiusMeters);
      if (reach === undefined) return {};
      const origin = new Origin(near);
      return {
        mayHold: (cell) => origin.leastChordTo(cell) <= reach,
        matches: (leaf, row) => origin.chordTo(leaf, row) <= reach,
      };
    },
  }),
  bounds: filter({
    input: z
      .object({ south: latitude, west: longitude, north: latitude, east: longitude })
      .refine(({ south, north }) => south <= north, 'must not have south above north'),
    reads: [shops.latitude, shops.longitude],
    where: ({ south, west, north, east }) =>
      sql`latitude between ${south} and ${north}
        and (longitude >= ${west} ${sql.raw(west > east ? 'or' : 'and')} longitude <= ${east})`,
    inCells: ({ south, west, north, east }) => ({
      mayHold: (cell) =>
        cell.touchesLatitudes(south, north) &&
        (west > east
          ? cell.touchesLongitudes(west, 180) || cell.touchesLongitudes(-180, east)
          : cell.touchesLongitudes(west, east)),
      matches(leaf, row) {
        const [latitude, longitude] = [leaf.latitude(row), leaf.longitude(row)];
        if (latitude < south || latitude > north) return false;
        return west > east ? longitude >= west || longitude <= east : longitude >= west && longitude <= east;
      },
    }),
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
