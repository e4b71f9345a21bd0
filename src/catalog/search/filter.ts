import type { PgColumn } from 'drizzle-orm/pg-core';
import type { z } from 'zod';
import { type CellTest, Matcher } from '../cells/matcher.js';
import { check } from '../validation.js';
import { FILTERS, type FilterDeclaration } from './filters.js';

/** The `view` of a map's clusters is a condition beside any `bounds` of their filter. */
const CONDITIONS = { ...FILTERS, view: FILTERS.bounds };

type Conditions = typeof CONDITIONS;

/** A checked `ShopFilter`. Equal filters come out as equal JSON. */
export type Filter = { [Name in keyof Conditions]?: z.output<Conditions[Name]['input']> } & {
  includeHidden: boolean;
};

/** GraphQL gives an input's fields in the schema's order, whatever the client's was. */
export function readFilter(given: Record<string, unknown>): Filter {
  const filter: Record<string, unknown> = { includeHidden: false };
  for (const name in given) {
    if (given[name] === null) continue;
    const value = check<unknown>(FILTERS[name as keyof typeof FILTERS].input, given[name], `filter.${name}`);
    if (value !== undefined) filter[name] = value;
  }
  return filter as Filter;
}

/** The conditions that a filter sets, each with its value. */
export function conditionsOf(filter: Filter): [declaration: FilterDeclaration<unknown>, value: unknown][] {
  return Object.entries(filter).map(([name, value]) => [CONDITIONS[name as keyof Conditions], value]);
}

export function columnsRead(filter: Filter): PgColumn[] {
  return conditionsOf(filter).flatMap(([{ reads }]) => reads);
}

/** Undefined if cells cannot test one of the conditions. */
export function matcherOf(filter: Filter): Matcher | undefined {
  const tests: CellTest[] = [];
  for (const [{ inCells }, value] of conditionsOf(filter)) {
    const test = inCells?.(value);
    if (!test) return undefined;
    tests.push(test);
  }
  return new Matcher(tests);
}

/** Without a radius, `near` matches the same shops wherever it is. So all visitors can share what has no order. */
export function withoutOrigin(filter: Filter): Filter {
  return filter.near && filter.near.radiusMeters === undefined
    ? { ...filter, near: { latitude: 0, longitude: 0 } }
    : filter;
}
