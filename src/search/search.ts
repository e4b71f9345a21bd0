import { badInput } from '../base/errors.js';
import { between } from '../catalog/rules.js';
import { check } from '../catalog/validation.js';
import type { Filter } from './filters.js';
import { ORDERS, type Order } from './orders.js';
import { roundChord } from './sphere.js';
import type { SortKey } from './structures/ranking.js';

export const DEFAULT_PAGE_SIZE = 20;
export const MAX_PAGE_SIZE = 100;

/** A shop's place in an order: its sort key, then its id. */
export interface Position {
  sortKey: SortKey;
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

/** Checks a search and fills in its defaults. */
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

/** Undefined if what came back from a client is no sort key of `order`. A number is spelled as JavaScript prints it. */
export function readSortKey(order: Order, text: string): SortKey | undefined {
  if (order === 'NAME_ASC') return text.includes('\0') ? undefined : text;
  const number = Number(text);
  if (text !== String(number) || Number.isNaN(number)) return undefined;
  return order === 'DISTANCE_ASC' ? roundChord(number) : number;
}

/** Ids are in plain decimal, so a shorter one is lower. */
export function comparePositions(a: Position, b: Position): number {
  if (a.sortKey !== b.sortKey) return a.sortKey < b.sortKey ? -1 : 1;
  return a.id.length - b.id.length || (a.id < b.id ? -1 : Number(a.id > b.id));
}
