import { sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import type { Tracking } from '../cache/index.js';
import { CELL_COLLECTIONS } from './cells/tree.js';
import { FACETS } from './search/facets.js';
import { FILTERS } from './search/filters.js';
import { ORDERS } from './search/orders.js';
import { PLACE_READS } from './search/places.js';
import { categories, shops } from './tables.js';

const searched = [
  ...[...Object.values(FILTERS), ...Object.values(ORDERS)].flatMap(({ reads }) => reads),
  ...Object.values(FACETS).map(({ column }) => column),
  ...PLACE_READS,
];

/** How the two tables are cached. `migrate` installs their triggers from these. */
export const shopTracking = {
  name: 'shop',
  collections: {
    rows: [],
    category: { groupBy: sql`unnest(${shops.categoryIds})`, columns: [shops.hidden] },
    // One for each column, so that a change to one leaves the searches that do not read it cached.
    ...Object.fromEntries(searched.map((column) => [column.name, [column]])),
    ...CELL_COLLECTIONS,
  },
} satisfies Tracking;

export const categoryTracking = {
  name: 'category',
  collections: { list: [categories.sort], names: [categories.name] },
} satisfies Tracking;

/** What a search that reads these columns depends on. */
export function collectionsOf(columns: readonly PgColumn[]): string[] {
  return ['rows', ...new Set(columns.map((column) => column.name))];
}
