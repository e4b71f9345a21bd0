import { badInput } from '../base/errors.js';
import { all, andThen, type MaybePromise } from '../base/time.js';
import {
  type Hit,
  isSortKey,
  type Order,
  type Position,
  planSearch,
  type Search,
} from '../catalog/search.js';
import type { Shop } from '../catalog/tables.js';
import type { Context } from './context.js';
import type { PageInfo, QuerySearchShopsArgs } from './generated.js';
import type { PublicIds } from './public-ids.js';

/** Far longer than any that `encodeCursor` makes. No more is decoded, since one variable may serve many searches. */
const MAX_CURSOR_LENGTH = 8192;

/** A checked search. Its page and its count are loaded only if a field asks for them. */
export type Connection = Search;

export interface Edge {
  node: Shop;
  hit: Hit;
  order: Order;
}

export function openConnection(
  { filter, orderBy, first, after }: QuerySearchShopsArgs,
  ids: PublicIds,
): Connection {
  const categoryId =
    typeof filter?.categoryId === 'string' ? ids.decode('category', filter.categoryId) : undefined;
  const search = planSearch({ filter: { ...filter, categoryId }, order: orderBy, first });
  return typeof after === 'string' ? { ...search, after: decodeCursor(after, search.order, ids) } : search;
}

export function edgesOf(search: Connection, { services: { catalog }, reads }: Context): MaybePromise<Edge[]> {
  return andThen(catalog.page(reads, search), ({ hits }) =>
    andThen(all(hits.map((hit) => catalog.shops.get(reads, hit.id))), (shops) =>
      // A shop may have been deleted since the list was read.
      shops.flatMap((node, index) => (node ? [{ node, hit: hits[index] as Hit, order: search.order }] : [])),
    ),
  );
}

export function pageInfoOf(
  search: Connection,
  { services: { catalog, ids }, reads }: Context,
): MaybePromise<PageInfo> {
  const cursor = (hit: Hit | undefined): string | null => (hit ? encodeCursor(hit, search.order, ids) : null);
  return andThen(catalog.page(reads, search), ({ hits, hasMore }) => ({
    hasNextPage: hasMore,
    hasPreviousPage: search.after !== undefined,
    startCursor: cursor(hits[0]),
    endCursor: cursor(hits.at(-1)),
  }));
}

/** A cursor holds a place in the order, not an offset, so writes do not shift later pages. */
export function encodeCursor({ id, sortKey }: Position, order: Order, ids: PublicIds): string {
  return Buffer.from(`${order} ${ids.encode('shop', id)} ${sortKey}`).toString('base64url');
}

function decodeCursor(cursor: string, order: Order, ids: PublicIds): Position {
  const [, cursorOrder, id = '', sortKey = ''] =
    /^(\w+) (\S+) (.*)$/s.exec(Buffer.from(cursor.slice(0, MAX_CURSOR_LENGTH), 'base64url').toString()) ?? [];
  if (cursor.length > MAX_CURSOR_LENGTH || cursorOrder !== order || !isSortKey(order, sortKey)) {
    throw badInput('after must be a cursor from a search in the same order.');
  }
  return { id: ids.decode('shop', id), sortKey };
}
