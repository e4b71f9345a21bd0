import { sql } from 'drizzle-orm';
import type { Tracking } from '../cache/index.js';
import { CELL_COLLECTIONS } from './cells/tree.js';
import { FILTERS, type Filter } from './search/filters.js';
import { ORDERS, type Order } from './search/orders.js';
import { columnsRead } from './search/search.js';
import { categories, shops } from './tables.js';

const searched = [...Object.values(FILTERS), ...Object.values(ORDERS)].flatMap(({ reads }) => reads);

/** How the two tables are cached. `migrate` installs their triggers from these. */
export const shopTracking = {
  name: 'shop',
  collections: {
    rows: [],
    category: { groupBy: sql`unnest(${shops.categoryIds})` },
    // One for each column, so that a change to one leaves the searches that do not read it cached.
    ...Object.fromEntries(searched.map((column) => [column.name, [column]])),
    ...CELL_COLLECTIONS,
  },
} satisfies Tracking;

export const categoryTracking = {
  name: 'category',
  collections: { list: [categories.sort] },
} satisfies Tracking;

export function collectionsRead(filter: Filter, order?: Order): string[] {
  return ['rows', ...columnsRead(filter, order).map((column) => column.name)];
}
