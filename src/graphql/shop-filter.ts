import { type Filter, readFilter } from '../search/filters.js';
import { checkMayFilter } from './access.js';
import type { Context } from './context.js';
import type { ShopFilter } from './generated.js';

/** Checks a client's filter, and gives it the database's ids. */
export function filterOf(given: ShopFilter | null | undefined, context: Context): Filter {
  const filter = readFilter(given ?? {});
  checkMayFilter(filter, context);
  const decode = (id: string): string => context.services.ids.decode('category', id);
  if (filter.categoryId !== undefined) filter.categoryId = decode(filter.categoryId);
  if (filter.categoryIds) filter.categoryIds = filter.categoryIds.map(decode);
  if (filter.excludeCategoryIds) filter.excludeCategoryIds = filter.excludeCategoryIds.map(decode);
  return filter;
}
