import { type Filter, readFilter } from '../catalog/search/filter.js';
import { MAX_CATEGORY_IDS } from '../catalog/search/filters.js';
import { checkMayFilter } from './access.js';
import type { Context } from './context.js';
import type { ShopFilter } from './generated.js';

/** Checks a client's filter, and gives it the database's ids. */
export function filterOf(given: ShopFilter | null | undefined, context: Context): Filter {
  const decode = (id: string): string => context.services.ids.decode('category', id);
  const filter = readFilter({
    ...given,
    categoryId: typeof given?.categoryId === 'string' ? decode(given.categoryId) : undefined,
    // One more than may be given is enough for the refusal.
    categoryIds: given?.categoryIds?.slice(0, MAX_CATEGORY_IDS + 1).map(decode),
    excludeCategoryIds: given?.excludeCategoryIds?.slice(0, MAX_CATEGORY_IDS + 1).map(decode),
  });
  checkMayFilter(filter, context);
  return filter;
}
