import { z } from 'zod';
import { badInput } from '../base/errors.js';
import { check, searchText, shopFields } from './validation.js';

export const DEFAULT_PAGE_SIZE = 20;
export const MAX_PAGE_SIZE = 100;

export type Order =
  'ID_ASC' | 'DISTANCE_ASC' | 'RATING_DESC' | 'REVIEWS_DESC' | 'PRICE_ASC' | 'PRICE_DESC' | 'NAME_ASC';

/** A shop's place in an order: its sort key as Postgres prints it, then its id. */
export interface Position {
  sortKey: string;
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

/** Null and absent mean the same, and must give the same cache key. */
const optional = <T>(field: z.ZodType<T>): z.ZodType<T | undefined> =>
  field.nullish().transform((value) => value ?? undefined);

const { latitude, longitude } = shopFields;
const pageSize = `must be from 0 to ${MAX_PAGE_SIZE}`;

const filter = z.object({
  text: optional(searchText).transform((text) => text || undefined),
  categoryId: optional(z.string()),
  near: optional(
    z.object({ latitude, longitude, radiusMeters: optional(z.number().min(0, 'must not be negative')) }),
  ),
  bounds: optional(
    z
      .object({ south: latitude, west: longitude, north: latitude, east: longitude })
      .refine(({ south, north }) => south <= north, 'must not have south above north'),
  ),
  source: optional(shopFields.source),
  externalId: optional(shopFields.externalId),
});

const request = z.object({ filter, first: z.number().min(0, pageSize).max(MAX_PAGE_SIZE, pageSize) });

export type Filter = z.output<typeof filter>;

/** Checks a search and fills in its defaults. Equal searches come out as equal JSON. */
export function planSearch(asked: { filter: object; order?: Order | null; first?: number | null }): Search {
  const { filter, first } = check(request, { filter: asked.filter, first: asked.first ?? DEFAULT_PAGE_SIZE });
  if (asked.order === 'DISTANCE_ASC' && !filter.near)
    throw badInput('orderBy DISTANCE_ASC needs filter.near.');
  return { filter, first, order: asked.order ?? (filter.near ? 'DISTANCE_ASC' : 'ID_ASC') };
}

/** Whether a sort key that came back from a client is one that Postgres will accept for `order`. */
export function isSortKey(order: Order, sortKey: string): boolean {
  if (order === 'NAME_ASC') return shopFields.address.safeParse(sortKey).success;
  return sortKey === String(Number(sortKey)) && sortKey !== 'NaN';
}
