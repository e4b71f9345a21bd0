import { type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import type { Numbers } from '../cells/layer-values.js';
import { LAYERS, type Layer } from '../cells/layers.js';
import type { CellOrder } from '../cells/page-collector.js';
import { shops } from '../tables.js';
import { searchWords, sortName } from './columns.js';
import type { Filter } from './filter.js';
import { type Query, ranksOf } from './query.js';
import { INDEX_ERROR, Origin, type Point, roundChord } from './sphere.js';

export interface OrderDeclaration {
  /** Results are cached until one of these changes. `sortKey` can see no other column. */
  readonly reads: readonly PgColumn[];
  /** The filter without which it means nothing. */
  readonly needs?: keyof Filter;
  /** The type of the sort key, if not a number. */
  readonly type?: 'text';
  /** Ascending and never null, so that a cursor is one row comparison. Ties go by id, as all do without one. */
  sortKey?(filter: Filter): SQL;
  /** Where an index can only order by something that is within `error` of the sort key. */
  readonly index?: { key(filter: Filter): SQL; error: number };
  /** Where the sort key is the place of the first of these conditions that a shop meets. */
  ranks?(filter: Filter): SQL[];
  /** Makes a cursor's number one that `sortKey` can give. */
  round?(sortKey: number): number;
  /** The same order, if cells hold what it reads. */
  inCells?(filter: Filter): CellOrder;
}

/** `sortKey` must be spelled as its index is. A `sign` of -1 puts the highest first. */
function byNumber(layer: Layer<Numbers>, sign: 1 | -1, sortKey: SQL): OrderDeclaration {
  const order: CellOrder = {
    layer,
    sortKeyOf: (leaf, row) => leaf.get(layer).sortKey(row, sign),
    scan(leaf, sink) {
      const numbers = leaf.get(layer);
      const rows = numbers.rowsBySortKey(sign);
      for (let index = 0; index < rows.length; index++) {
        const key = numbers.sortKey(rows[index] as number, sign);
        if (key > sink.limit) return index;
        sink.offer(rows[index] as number, key);
      }
      return rows.length;
    },
  };
  return { reads: layer.reads, sortKey: () => sortKey, inCells: () => order };
}

const relevance = ({ query }: Filter): SQL[] => ranksOf(query as Query);

const orders = {
  ID_ASC: { reads: [], inCells: () => ({ sortKeyOf: () => 0 }) },
  RELEVANCE: {
    reads: [searchWords],
    needs: 'query',
    ranks: relevance,
    sortKey: (filter) =>
      sql`case ${sql.join(
        relevance(filter).map((rank, place) => sql`when ${rank} then ${sql.raw(`${place}::float8`)}`),
        sql` `,
      )} end`,
  },
  DISTANCE_ASC: {
    reads: [shops.latitude, shops.longitude],
    needs: 'near',
    sortKey: ({ near }) => new Origin(near as Point).chordSql(),
    index: { key: ({ near }) => new Origin(near as Point).indexedChordSql(), error: INDEX_ERROR },
    round: roundChord,
    inCells({ near }) {
      const origin = new Origin(near as Point);
      return {
        leastIn: (cell) => origin.leastChordTo(cell),
        sortKeyOf: ({ leaf }, row) => origin.chordTo(leaf, row),
        scan: ({ leaf }, sink) => origin.scanOutwards(leaf, sink),
      };
    },
  },
  RATING_DESC: byNumber(LAYERS.rating, -1, sql`coalesce(-rating, 'Infinity')`),
  REVIEWS_DESC: byNumber(LAYERS.reviews, -1, sql`coalesce(-review_count::float8, 'Infinity')`),
  PRICE_ASC: byNumber(LAYERS.price, 1, sql`coalesce(avg_price, 'Infinity')`),
  PRICE_DESC: byNumber(LAYERS.price, -1, sql`coalesce(-avg_price, 'Infinity')`),
  NAME_ASC: {
    reads: [sortName],
    type: 'text',
    sortKey: () => sql`coalesce('0' || left(search_name, 200), '1')`,
  },
} satisfies Record<string, OrderDeclaration>;

export type Order = keyof typeof orders;

/** One for each value of the schema's `ShopOrder`. Each sort key has an index in the migrations. */
export const ORDERS: Readonly<Record<Order, OrderDeclaration>> = orders;
