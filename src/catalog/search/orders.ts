import { type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { shops } from '../tables.js';
import { searchName } from './columns.js';
import type { Filter } from './filters.js';
import { chordTo, type Point } from './sphere.js';

export interface OrderDeclaration {
  /** Results are cached until one of these changes. `sortKey` can see no other column. */
  readonly reads: readonly PgColumn[];
  /** The filter without which it means nothing. */
  readonly needs?: keyof Filter;
  /** The type of the sort key, if not a number. */
  readonly type?: 'text';
  /** Ascending and never null, so that a cursor is one row comparison. Ties go by id, as all do without one. */
  sortKey?(filter: Filter): SQL;
  /** Set if its index cannot give ties in the order of their ids. */
  readonly leavesTies?: boolean;
}

const orders = {
  ID_ASC: { reads: [] },
  DISTANCE_ASC: {
    reads: [shops.latitude, shops.longitude],
    needs: 'near',
    sortKey: ({ near }) => chordTo(near as Point),
    // Before Postgres 17 a nearest-first index cannot serve a second sort column.
    leavesTies: true,
  },
  RATING_DESC: { reads: [shops.rating], sortKey: () => sql`coalesce(-rating, 'Infinity')` },
  REVIEWS_DESC: {
    reads: [shops.reviewCount],
    sortKey: () => sql`coalesce(-review_count::float8, 'Infinity')`,
  },
  PRICE_ASC: { reads: [shops.avgPrice], sortKey: () => sql`coalesce(avg_price, 'Infinity')` },
  PRICE_DESC: { reads: [shops.avgPrice], sortKey: () => sql`coalesce(-avg_price, 'Infinity')` },
  NAME_ASC: {
    reads: [searchName],
    type: 'text',
    sortKey: () => sql`coalesce('0' || left(search_name, 200), '1')`,
  },
} satisfies Record<string, OrderDeclaration>;

export type Order = keyof typeof orders;

/** One for each value of the schema's `ShopOrder`. Each sort key has an index in the migrations. */
export const ORDERS: Readonly<Record<Order, OrderDeclaration>> = orders;
