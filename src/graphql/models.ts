import type { MaybePromise } from '../base/time.js';
import type { Action } from '../catalog/history/actions.js';
import type { FieldChange, Revision } from '../catalog/history/revisions.js';
import type { Shop } from '../catalog/tables.js';
import type { Cluster } from '../search/answers/clusters.js';
import type { Filter } from '../search/filters.js';
import type { Order } from '../search/orders.js';
import type { Hit, Page, Search } from '../search/search.js';

// What resolvers pass on to their fields' resolvers. The generated types name these.

/** A checked search. Its page and its count are loaded only if a field asks for them. */
export interface Connection {
  readonly search: Search;
  page?: MaybePromise<Page>;
}

export interface Edge {
  node: Shop;
  hit: Hit;
  order: Order;
}

export interface FoundCluster {
  cluster: Cluster;
  filter: Filter;
}

/** The latest revisions of a whole page are loaded together, and only if a field asks for them. */
export interface ListedAction extends Action {
  page: { ids: string[]; revisions?: Promise<ListedRevision[]> };
}

/** The changes of a whole page are loaded together, and only if a field asks for them. */
export interface ListedRevision extends Revision {
  page: { ids: bigint[]; changes?: Promise<Map<string, FieldChange[]>> };
}
