import type { Measure } from './hints.js';
import type { PlannedField, Selection } from './plan.js';
import type { Variables } from './variables.js';

/** A field that may need a statement of its own costs this many plain fields. */
export const STATEMENT = 500;

export interface Estimate {
  /** About how many values an operation can put in its response. */
  values: number;
  /** The same, with more for the fields that are dear. */
  cost: number;
}

export function estimate(selection: Selection, variables: Variables): Estimate {
  const total = { values: 0, cost: 0 };
  const add = ({ fields }: Selection, parents: number, count: number): void => {
    for (const field of fields) {
      const times = field.hint?.isBesideList ? parents : parents * count;
      total.values += times;
      total.cost += times * measure(field.hint?.cost, field, variables);
      for (const inner of field.selections) add(inner, times, measure(field.hint?.count, field, variables));
    }
  };
  add(selection, 1, 1);
  return total;
}

function measure(given: Measure | undefined, field: PlannedField, variables: Variables): number {
  return typeof given === 'function' ? given(field.argumentsOf(variables) as never) : (given ?? 1);
}
