import { z } from 'zod';
import { check, searchText, shopFields } from '../catalog/validation.js';
import { boundsInput, nearInput } from './area.js';
import type { Condition } from './conditions.js';
import { countryValues, regionValues } from './index/land-values.js';
import { attributeValue, type TagField } from './index/tags.js';
import { fold } from './text/fold.js';
import { MAX_WORDS, type Query, queryOf } from './text/query.js';

const MAX_CATEGORY_IDS = 200;
const MAX_ATTRIBUTES_LENGTH = 2000;
const MINUTE = 60_000;

interface FilterDeclaration<Value> {
  /** Checks what a client sent, unless that was null. Undefined stands for no condition. */
  readonly input: z.ZodType<Value | undefined>;
  conditions(value: Value): Condition | Condition[];
}

function filter<Value>(
  input: z.ZodType<Value | undefined>,
  conditions: (value: Value) => Condition | Condition[],
): FilterDeclaration<Value> {
  return { input, conditions };
}

const folded = (text: z.ZodString): z.ZodType<string | undefined> =>
  text.transform((given) => fold(given) || undefined);

const landInput = (
  text: z.ZodString,
  valuesOf: (given: string) => string[],
): z.ZodType<string[] | undefined> =>
  text.transform((given) => (fold(given) ? valuesOf(given.trim()) : undefined));

const queryInput: z.ZodType<Query | undefined> = searchText
  .transform(queryOf)
  .refine((query) => !query || query.words.length <= MAX_WORDS, `must have at most ${MAX_WORDS} words`);

const categoryIds = z.array(z.string()).max(MAX_CATEGORY_IDS, `must hold at most ${MAX_CATEGORY_IDS} ids`);

const attributes = shopFields.attributes.refine(
  (wanted) => JSON.stringify(wanted).length <= MAX_ATTRIBUTES_LENGTH,
  `must be at most ${MAX_ATTRIBUTES_LENGTH} characters long as JSON`,
);

const tagged =
  (field: TagField) =>
  (value: string): Condition => ({ kind: 'anyTag', field, values: [value] });

/** One for each field of the schema's `ShopFilter`. */
export const FILTERS = {
  query: filter(queryInput, (query) => ({ kind: 'typed', query })),
  text: filter(folded(searchText), (phrase) => ({ kind: 'nameContains', phrase })),
  categoryId: filter(z.string(), tagged('category')),
  categoryIds: filter(categoryIds, (values) => ({ kind: 'anyTag', field: 'category', values })),
  excludeCategoryIds: filter(categoryIds, (values) => ({ kind: 'noTag', field: 'category', values })),
  city: filter(folded(shopFields.city), tagged('city')),
  region: filter(landInput(shopFields.region, regionValues), (values) => ({
    kind: 'anyTag',
    field: 'region',
    values,
  })),
  country: filter(landInput(shopFields.country, countryValues), (values) => ({
    kind: 'anyTag',
    field: 'country',
    values,
  })),
  postalCode: filter(folded(shopFields.postalCode), tagged('postalCode')),
  minRating: filter(shopFields.rating, (limit) => ({ kind: 'atLeast', column: 'rating', limit })),
  minPrice: filter(shopFields.avgPrice, (limit) => ({ kind: 'atLeast', column: 'price', limit })),
  maxPrice: filter(shopFields.avgPrice, (limit) => ({ kind: 'atMost', column: 'price', limit })),
  // Hours are given to the minute, so all visitors of one minute can share the work.
  openAt: filter(z.date(), (at) => ({ kind: 'open', at: Math.floor(at.getTime() / MINUTE) * MINUTE })),
  status: filter(z.array(shopFields.status), (statuses) => ({ kind: 'status', statuses })),
  hasLocation: filter(z.boolean(), (is) => ({ kind: 'located', is })),
  near: filter(nearInput, (point) => ({ kind: 'near', point, meters: point.radiusMeters })),
  bounds: filter(boundsInput, (bounds) => ({ kind: 'inside', bounds })),
  attributes: filter(attributes, (wanted) =>
    Object.entries(wanted).map(([key, value]) => tagged('attribute')(attributeValue(key, value))),
  ),
  updatedSince: filter(z.date(), (at) => ({ kind: 'updated', since: at.getTime() })),
  source: filter(shopFields.source, tagged('source')),
  // The index does not hold these two. See unindexed.ts.
  externalId: filter(shopFields.externalId, () => []),
  locationAccuracy: filter(z.enum(['GIVEN', 'ADDRESS', 'TOWN']), () => []),
  hidden: filter(z.boolean(), (is) => ({ kind: 'hidden', is })),
  // Every filter has this one, which is false unless it was given.
  includeHidden: filter(z.boolean(), (includes) => (includes ? [] : { kind: 'hidden', is: false })),
};

type Filters = typeof FILTERS;

/** A checked `ShopFilter`. */
export type Filter = { [Name in keyof Filters]?: z.output<Filters[Name]['input']> } & {
  includeHidden: boolean;
};

export function readFilter(given: Record<string, unknown>): Filter {
  const checked: Record<string, unknown> = { includeHidden: false };
  for (const name in given) {
    if (given[name] === null) continue;
    const value = check<unknown>(FILTERS[name as keyof Filters].input, given[name], `filter.${name}`);
    if (value !== undefined) checked[name] = value;
  }
  return checked as Filter;
}

export function conditionsOf(checked: Filter): Condition[] {
  const all: Condition[] = [];
  for (const name in checked) {
    const value = checked[name as keyof Filter];
    if (value === undefined) continue;
    const some = (FILTERS[name as keyof Filters] as FilterDeclaration<unknown>).conditions(value);
    if (Array.isArray(some)) all.push(...some);
    else all.push(some);
  }
  return all;
}
