import { isObject, type Values } from '../files/record-file.js';
import type { ImportPlan } from '../plan.js';
import { hasValue, Rejection } from '../rows/shop-row.js';
import { toColumns } from './staging.js';

// An import leaves in the attributes each column that it does not recognise. A later one may be told its field.

/** The columns of a shop that the present mapping finds in its attributes. */
export function rereadAttributes({ attributes }: Values, { readRow }: ImportPlan): Values {
  const row = readRow(isObject(attributes) ? structuredClone(attributes) : {});
  // A record that has nothing but an id is rejected, and still tells its id.
  return withValues(
    toColumns({ ...(!(row instanceof Rejection) && row.fields), externalId: row.externalId }),
  );
}

export function withValues(columns: Values): Values {
  return Object.fromEntries(Object.entries(columns).filter(([, value]) => hasValue(value)));
}
