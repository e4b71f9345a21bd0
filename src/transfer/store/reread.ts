import { isObject, type Values, valueAt } from '../files/record-file.js';
import { withoutTextFormula } from '../files/table.js';
import type { ImportPlan } from '../plan.js';
import { hasValue, Rejection } from '../rows/shop-row.js';
import { toColumns } from './staging.js';

// An import leaves in the attributes each column that it does not recognise. A later one may recognise it.

/** The columns of a shop that the present mapping finds in its attributes. */
export function rereadAttributes({ attributes }: Values, { readRow }: ImportPlan): Values {
  const entries = Object.entries(isObject(attributes) ? structuredClone(attributes) : {});
  const row = readRow(Object.fromEntries(entries.map(([key, value]) => [key, withoutTextFormula(value)])));
  // A record that has nothing but an id is rejected, and still tells its id.
  return withValues(
    toColumns({ ...(!(row instanceof Rejection) && row.fields), externalId: row.externalId }),
  );
}

/** What a stored shop would be known by, had the present mapping read it. */
export function rereadTraits(shop: Values, plan: ImportPlan): Values {
  const found = rereadAttributes(shop, plan);
  const addressParts = (['address', 'street', 'houseNumber'] as const)
    .flatMap((field) => plan.mapping.fields.get(field)?.flat() ?? [])
    .map((path) => valueAt(shop.attributes, path));
  return withValues({
    external_id: found.external_id ?? withoutTextFormula(shop.external_id),
    latitude: found.latitude,
    longitude: found.longitude,
    address: [shop.address, ...addressParts].flat().filter(hasValue).join(' ') || null,
    city: shop.city ?? found.city,
    postal_code: withoutTextFormula(shop.postal_code) ?? found.postal_code,
  });
}

export function withValues(columns: Values): Values {
  return Object.fromEntries(Object.entries(columns).filter(([, value]) => hasValue(value)));
}
