import { getArgumentValues } from 'graphql';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from '../../catalog/search.js';
import { LIMITS } from '../limits.js';
import type { PlannedField, Selection, Variables } from './plan.js';

/** A field that may need a statement of its own costs this many plain fields. */
const STATEMENT = 500;

/** How many objects a field is taken to give, where no argument says. */
const ASSUMED_COUNTS: Record<string, number> = {
  'Query.categories': 100,
  'Shop.categories': 3,
  'Query.__schema': 100,
  'Query.__type': 20,
};

/** About how many values an operation can put in its response. */
export function costOf(selection: Selection, variables: Variables): number {
  let cost = 0;
  for (const field of selection.fields) {
    cost += selection.type.name === 'Mutation' || field.definition.name === 'searchShops' ? STATEMENT : 1;
    if (field.selection) cost += countOf(selection, field, variables) * costOf(field.selection, variables);
  }
  return cost;
}

/** An argument past its own limit counts as at the limit, so that its resolver can name that limit. */
function countOf({ type }: Selection, { definition, node }: PlannedField, variables: Variables): number {
  if (definition.name === 'shops') {
    const { ids } = getArgumentValues(definition, node, variables) as { ids: unknown[] };
    return Math.min(ids.length, LIMITS.ids);
  }
  if (definition.name === 'searchShops') {
    const { first } = getArgumentValues(definition, node, variables) as { first: number | null };
    return Math.min(Math.max(first ?? DEFAULT_PAGE_SIZE, 1), MAX_PAGE_SIZE);
  }
  return ASSUMED_COUNTS[`${type.name}.${definition.name}`] ?? 1;
}
