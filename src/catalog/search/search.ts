import type { PgColumn } from 'drizzle-orm/pg-core';
import { z } from 'zod';
import { badInput } from '../../base/errors.js';
import { check, shopFields } from '../validation.js';
import { conditionsOf, type Filter, filterInput } from './filters.js';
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

const pageSize = `must be from 0 to ${MAX_PAGE_SIZE}`;
const request = z.object({
  filter: filterInput,
  first: z.number().min(0, pageSize).max(MAX_PAGE_SIZE, pageSize),
});

/** Checks a search and fills in its defaults. Equal searches come out as equal JSON. */
export function planSearch(asked: { filter: object; order?: Order | null; first?: number | null }): Search {
  const { filter, first } = check(request, { filter: asked.filter, first: asked.first ?? DEFAULT_PAGE_SIZE });
  const order = asked.order ?? (filter.near ? 'DISTANCE_ASC' : 'ID_ASC');
  const { needs } = ORDERS[order];
  if (needs && filter[needs] === undefined) throw badInput(`orderBy ${order} needs filter.${needs}.`);
  return { filter, first, order };
}

/** Both what a search's SQL can see and what its cached results depend on. */
export function columnsRead(filter: Filter, order: Order = 'ID_ASC'): PgColumn[] {
  return [...new Set([...conditionsOf(filter).flatMap(([{ reads }]) => reads), ...ORDERS[order].reads])];
}

/** Undefined if what came back from a client is no sort key of `order`. */
export function readSortKey(order: Order, sortKey: string): string | undefined {
  const { type, round } = ORDERS[order];
  if (type === 'text') return shopFields.address.safeParse(sortKey).success ? sortKey : undefined;
  if (sortKey !== String(Number(sortKey)) || sortKey === 'NaN') return undefined;
  return round ? String(round(Number(sortKey))) : sortKey;
}
