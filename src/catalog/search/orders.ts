import { type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import type { Cell } from '../cells/cell.js';
import type { Leaf } from '../cells/leaf.js';
import { shops } from '../tables.js';
import { searchName } from './columns.js';
import type { Filter } from './filters.js';
import { INDEX_ERROR, Origin, type Point, roundChord } from './sphere.js';

/** An order whose sort keys depend on the search, as cells compute them. */
export interface CellOrder {
  sortKeyOf(leaf: Leaf, row: number): number;
  leastIn(cell: Cell): number;
}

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
  /** Makes a cursor's number one that `sortKey` can give. */
  round?(sortKey: number): number;
  /** How cells give this order, if they can: from a tree that stores its sort keys, or by computing them. */
  readonly cells?: 'stored' | ((filter: Filter) => CellOrder);
}

const orders = {
  ID_ASC: { reads: [], cells: 'stored' },
  DISTANCE_ASC: {
    reads: [shops.latitude, shops.longitude],
    needs: 'near',
    sortKey: ({ near }) => new Origin(near as Point).chordSql(),
    index: { key: ({ near }) => new Origin(near as Point).indexedChordSql(), error: INDEX_ERROR },
    round: roundChord,
    cells({ near }) {
      const origin = new Origin(near as Point);
      return {
        sortKeyOf: (leaf, row) => origin.chordTo(leaf, row),
        leastIn: (cell) => origin.leastChordTo(cell),
      };
    },
  },
  RATING_DESC: { reads: [shops.rating], cells: 'stored', sortKey: () => sql`coalesce(-rating, 'Infinity')` },
  REVIEWS_DESC: {
    reads: [shops.reviewCount],
    cells: 'stored',
    sortKey: () => sql`coalesce(-review_count::float8, 'Infinity')`,
  },
  PRICE_ASC: {
    reads: [shops.avgPrice],
    cells: 'stored',
    sortKey: () => sql`coalesce(avg_price, 'Infinity')`,
  },
  PRICE_DESC: {
    reads: [shops.avgPrice],
    cells: 'stored',
    sortKey: () => sql`coalesce(-avg_price, 'Infinity')`,
  },
  NAME_ASC: {
    reads: [searchName],
    type: 'text',
    sortKey: () => sql`coalesce('0' || left(search_name, 200), '1')`,
  },
} satisfies Record<string, OrderDeclaration>;

export type Order = keyof typeof orders;

/** One for each value of the schema's `ShopOrder`. Each sort key has an index in the migrations. */
export const ORDERS: Readonly<Record<Order, OrderDeclaration>> = orders;
