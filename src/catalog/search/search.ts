import { badInput } from '../../base/errors.js';
import { between } from '../rules.js';
import { check, shopFields } from '../validation.js';
import type { Filter } from './filter.js';
import { ORDERS, type Order } from './orders.js';

export type { Order };

export const DEFAULT_PAGE_SIZE = 20;
export const MAX_PAGE_SIZE = 100;

/** A shop's place in an order: its sort key, then its id. As text, a number is spelled as JavaScript prints it. */
export interface Position {
  sortKey: string | number;
  id: string;
}

export interface Search {
  filter: Filter;
  order: Order;
  first: number;
  after?: Position | undefined;
}

export interface Hit extends Position {
  distanceMeters: number | null;
}

export interface Page {
  hits: Hit[];
  hasMore: boolean;
}

const pageSize = between(0, MAX_PAGE_SIZE);

/** Checks a search and fills in its defaults. Equal searches come out as equal JSON. */
export function planSearch(
  filter: Filter,
  order: Order | null | undefined,
  first: number | null | undefined,
): Search {
  const chosen = order ?? (filter.near ? 'DISTANCE_ASC' : filter.query ? 'RELEVANCE' : 'ID_ASC');
  const { needs } = ORDERS[chosen];
  if (needs && filter[needs] === undefined) throw badInput(`orderBy ${chosen} needs filter.${needs}.`);
  return { filter, first: check(pageSize, first ?? DEFAULT_PAGE_SIZE, 'first'), order: chosen };
}

/** Undefined if what came back from a client is no sort key of `order`. */
export function readSortKey(order: Order, sortKey: string): string | undefined {
  const { type, round } = ORDERS[order];
  if (type === 'text') return shopFields.address.safeParse(sortKey).success ? sortKey : undefined;
  if (sortKey !== String(Number(sortKey)) || sortKey === 'NaN') return undefined;
  return round ? String(round(Number(sortKey))) : sortKey;
}
