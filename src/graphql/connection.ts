import { BreakwaterError, badInput } from '../base/errors.js';
import { andThen, type MaybePromise } from '../base/time.js';
import type { Shop } from '../catalog/tables.js';
import type { Filter } from '../search/filters.js';
import type { Order } from '../search/orders.js';
import { type Hit, type Page, type Position, planSearch, readSortKey } from '../search/search.js';
import type { Searches } from '../search/searches.js';
import type { Context } from './context.js';
import type { PageInfo, QuerySearchShopsArgs } from './generated.js';
import type { Connection, Edge } from './models.js';
import { isHidden } from './packed-fields.js';
import type { PublicIds } from './public-ids.js';
import { filterOf } from './shop-filter.js';

/** Far longer than any that `encodeCursor` makes. No more is decoded, since one variable may serve many searches. */
const MAX_CURSOR_LENGTH = 8192;

export function searchesOf({ services }: Context): Searches {
  if (services.searches) return services.searches;
  throw new BreakwaterError('UNAVAILABLE', 'This node serves lookups only, since it has SEARCH=off.');
}

export function openConnection(
  { filter: given, orderBy, first, after }: QuerySearchShopsArgs,
  context: Context,
): Connection {
  const filter = filterOf(given, context);
  // An empty search box leaves nothing to be relevant to, and is no mistake.
  const isBlank = orderBy === 'RELEVANCE' && typeof given?.query === 'string' && !filter.query;
  const search = planSearch(filter, isBlank ? undefined : orderBy, first);
  const { ids } = context.services;
  return {
    search: typeof after === 'string' ? { ...search, after: decodeCursor(after, search.order, ids) } : search,
  };
}

/** Found once, so that its edges and its cursors agree. */
function pageOf(connection: Connection, context: Context): MaybePromise<Page> {
  connection.page ??= searchesOf(context).page(context, connection.search);
  return connection.page;
}

/** A shop may have been deleted or hidden since it was found. */
export function isListed(shop: Shop | null | undefined, filter: Filter): shop is Shop {
  return Boolean(shop && (filter.includeHidden || !isHidden(shop)));
}

export function edgesOf(connection: Connection, context: Context): MaybePromise<Edge[]> {
  const [{ order, filter }, { services, reads }] = [connection.search, context];
  return andThen(pageOf(connection, context), ({ hits }) =>
    andThen(
      services.catalog.shops.getMany(
        reads,
        hits.map(({ id }) => id),
      ),
      (shops) => {
        const edges: Edge[] = [];
        hits.forEach((hit, index) => {
          const node = shops[index];
          if (isListed(node, filter)) edges.push({ node, hit, order });
        });
        return edges;
      },
    ),
  );
}

export function pageInfoOf(connection: Connection, context: Context): MaybePromise<PageInfo> {
  const [{ search }, { ids }] = [connection, context.services];
  const cursor = (hit: Hit | undefined): string | null => (hit ? encodeCursor(hit, search.order, ids) : null);
  return andThen(pageOf(connection, context), ({ hits, hasMore }) => ({
    hasNextPage: hasMore,
    hasPreviousPage: search.after !== undefined,
    startCursor: cursor(hits[0]),
    endCursor: cursor(hits.at(-1)),
  }));
}

/** A cursor holds a place in the order, not an offset, so writes do not shift later pages. A sort key's text is bytes already. */
export function encodeCursor({ id, sortKey }: Position, order: Order, ids: PublicIds): string {
  return Buffer.from(`${order} ${ids.encode('shop', id)} ${sortKey}`, 'latin1').toString('base64url');
}

function decodeCursor(cursor: string, order: Order, ids: PublicIds): Position {
  const [, cursorOrder, id = '', given = ''] =
    /^(\w+) (\S+) (.*)$/s.exec(
      Buffer.from(cursor.slice(0, MAX_CURSOR_LENGTH), 'base64url').toString('latin1'),
    ) ?? [];
  const sortKey = readSortKey(order, given);
  if (cursor.length > MAX_CURSOR_LENGTH || cursorOrder !== order || sortKey === undefined) {
    throw badInput('after must be a cursor from a search in the same order.');
  }
  return { id: ids.decode('shop', id), sortKey };
}
