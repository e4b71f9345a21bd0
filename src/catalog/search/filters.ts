import { eq, type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { z } from 'zod';
import type { Db } from '../../db/database.js';
import type { Numbers } from '../cells/layer-values.js';
import { LAYERS, type Layer, type Town } from '../cells/layers.js';
import type { Leaf } from '../cells/leaf.js';
import type { CellTest, RowTest } from '../cells/matcher.js';
import { shops } from '../tables.js';
import { fold } from '../text/fold.js';
import { searchText, shopFields } from '../validation.js';
import { boundsInput, boundsSql, boundsTest, nearInput, nearSql, nearTest } from './area.js';
import { foldedName, searchWords } from './columns.js';
import { exactly, hasAny } from './lexemes.js';
import { openShopsAmong } from './open-shops.js';
import { nameContains, queryInput, querySql } from './query.js';

export interface FilterDeclaration<Value> {
  /** Checks what a client sent, unless that was null. Undefined stands for no condition. */
  readonly input: z.ZodType<Value | undefined>;
  /** Results are cached until one of these changes. `where` can see no other column. */
  readonly reads: readonly PgColumn[];
  where(value: Value): SQL;
  /** Set if an index finds its matches, but Postgres cannot tell beforehand how few they are. */
  readonly isText?: true;
  /** For what SQL cannot decide: the ids that pass, of the `rows` that meet every `where`. */
  idsAmong?(db: Db, rows: SQL, value: Value): Promise<string[]>;
  /** The same condition, if cells hold what it reads. Searches with any other condition run in SQL. */
  inCells?(value: Value): CellTest | undefined;
}

const filter = <Value>(declaration: FilterDeclaration<Value>): FilterDeclaration<Value> => declaration;

const MAX_CATEGORY_IDS = 200;
const MAX_ATTRIBUTES_LENGTH = 2000;
const MINUTE = 60_000;

const folded = (text: z.ZodString): z.ZodType<string | undefined> =>
  text.transform((given) => fold(given) || undefined);

/** Sorted, so that one set has one cache key. */
const categoryIds = z
  .array(z.string())
  .max(MAX_CATEGORY_IDS, `must hold at most ${MAX_CATEGORY_IDS} ids`)
  .transform((ids) => [...new Set(ids)].sort());

const inAnyCategory = (ids: string[]): SQL => sql`category_ids && ${sql.param(ids)}::bigint[]`;

/** Whether a row is in any of the categories, or with `wanted` false in none. */
function categoryTest(leaf: Leaf, ids: string[], wanted: boolean): RowTest | boolean {
  const lists = ids.map((id) => leaf.rowsInCategory(id)).filter((rows) => rows.length > 0);
  if (lists.length === 0) return !wanted;
  const listed = new Uint8Array(leaf.count);
  for (const rows of lists) for (const row of rows) listed[row] = 1;
  return (row) => (listed[row] === 1) === wanted;
}

/** A shop with no value meets neither kind of limit. */
function limit(
  input: z.ZodType<number>,
  layer: Layer<Numbers>,
  operator: '>=' | '<=',
): FilterDeclaration<number> {
  return {
    input,
    reads: layer.reads,
    where: (bound) => sql`${layer.reads[0]} ${sql.raw(operator)} ${bound}::float8`,
    inCells: (bound) => ({
      layer,
      within(leaf) {
        const { values } = leaf.get(layer);
        return operator === '>='
          ? (row) => (values[row] as number) >= bound
          : (row) => (values[row] as number) <= bound;
      },
    }),
  };
}

function addressPart(part: keyof Town | 'postalCode'): FilterDeclaration<string> {
  return {
    input: folded(shopFields[part]),
    reads: [searchWords],
    where: (value) => hasAny([exactly(part, value)]),
    isText: true,
    inCells: (value) =>
      part === 'postalCode'
        ? undefined
        : {
            layer: LAYERS.town,
            within: (leaf) => leaf.get(LAYERS.town).where((town) => town[part].folded === value),
          },
  };
}

/** One for each field of the schema's `ShopFilter`. */
export const FILTERS = {
  query: filter({
    input: queryInput,
    reads: [searchWords, foldedName, shops.categoryIds],
    where: querySql,
    isText: true,
  }),
  text: filter({ input: folded(searchText), reads: [foldedName], where: nameContains }),
  categoryId: filter({
    input: z.string(),
    reads: [shops.categoryIds],
    where: (id) => sql`category_ids @> array[${id}::bigint]`,
    inCells: (id) => ({ rowsOf: (leaf) => leaf.rowsInCategory(id) }),
  }),
  categoryIds: filter({
    input: categoryIds,
    reads: [shops.categoryIds],
    where: inAnyCategory,
    inCells: (ids) => ({ within: ({ leaf }) => categoryTest(leaf, ids, true) }),
  }),
  excludeCategoryIds: filter({
    input: categoryIds,
    reads: [shops.categoryIds],
    where: (ids) => sql`not ${inAnyCategory(ids)}`,
    inCells: (ids) => ({ within: ({ leaf }) => categoryTest(leaf, ids, false) }),
  }),
  city: addressPart('city'),
  region: addressPart('region'),
  country: addressPart('country'),
  postalCode: addressPart('postalCode'),
  minRating: limit(shopFields.rating, LAYERS.rating, '>='),
  minPrice: limit(shopFields.avgPrice, LAYERS.price, '>='),
  maxPrice: limit(shopFields.avgPrice, LAYERS.price, '<='),
  openAt: filter({
    // Hours are given to the minute, so all visitors of one minute can share a result.
    input: z.date().transform((at) => Math.floor(at.getTime() / MINUTE) * MINUTE),
    reads: LAYERS.hours.reads,
    where: () => sql`open_hours is not null`,
    idsAmong: openShopsAmong,
    inCells: (time) => ({
      layer: LAYERS.hours,
      within: (leaf) => leaf.get(LAYERS.hours).openAt(time),
    }),
  }),
  near: filter({
    input: nearInput,
    reads: [shops.latitude, shops.longitude],
    where: nearSql,
    inCells: nearTest,
  }),
  bounds: filter({
    input: boundsInput,
    reads: [shops.latitude, shops.longitude],
    where: boundsSql,
    inCells: boundsTest,
  }),
  attributes: filter({
    input: shopFields.attributes.refine(
      (wanted) => JSON.stringify(wanted).length <= MAX_ATTRIBUTES_LENGTH,
      `must be at most ${MAX_ATTRIBUTES_LENGTH} characters long as JSON`,
    ),
    reads: [shops.attributes],
    // Containment would also take a list or an object that merely includes the wanted one.
    where: (wanted) =>
      sql.join(
        [
          sql`true`,
          ...Object.entries(wanted).map(
            ([key, value]) => sql`attributes -> ${key}::text = ${JSON.stringify(value)}::text::jsonb`,
          ),
        ],
        sql` and `,
      ),
  }),
  updatedSince: filter({
    input: z.date().transform((at) => at.getTime()),
    reads: [shops.updatedAt],
    where: (time) => sql`updated_at >= to_timestamp(${time}::float8 / 1000)::timestamptz(3)`,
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
  hidden: filter({
    input: z.boolean(),
    reads: [shops.hidden],
    where: (hidden) => (hidden ? sql`hidden` : sql`not hidden`),
  }),
  /** Every filter has this condition, which is false unless it was given. */
  includeHidden: filter({
    input: z.boolean(),
    reads: [shops.hidden],
    where: (includes) => (includes ? sql`true` : sql`not hidden`),
    inCells: (includes) => (includes ? undefined : {}),
  }),
};
