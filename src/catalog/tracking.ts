import type { Tracking } from '../cache/index.js';
import { categories } from './tables.js';

/** How the two tables are cached. `migrate` installs their triggers from these. Shops have no collection, so writers log only ids. */
export const shopTracking = { name: 'shop' } satisfies Tracking;

export const categoryTracking = {
  name: 'category',
  collections: { list: [categories.sort] },
} satisfies Tracking;
