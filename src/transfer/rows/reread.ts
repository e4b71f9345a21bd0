import { isObject, type Values, valueAt } from '../files/record-file.js';
import { withoutTextFormula } from '../files/table.js';
import type { ImportPlan } from '../plan.js';
import { hasValue, Rejection } from './shop-row.js';

/** What the present mapping finds in the attributes of a stored shop, as far as it helps to tell which shop that is. */
export function rereadShop(shop: Values, { mapping, readRow }: ImportPlan): Values {
  const attributes = isObject(shop.attributes) ? shop.attributes : {};
  const values = Object.fromEntries(
    Object.entries(attributes).map(([key, value]) => [key, withoutTextFormula(value)]),
  );
  const addressParts = (['address', 'street', 'houseNumber'] as const)
    .flatMap((field) => mapping.fields.get(field)?.flat() ?? [])
    .map((path) => valueAt(values, path));
  const address = [shop.address, ...addressParts].flat().filter(hasValue).join(' ');

  // A record that has nothing but an id is rejected, and still tells its id.
  const row = readRow(values);
  const { latitude, longitude, city, postalCode } = row instanceof Rejection ? ({} as Values) : row.fields;
  const found = {
    external_id: row.externalId ?? withoutTextFormula(shop.external_id),
    latitude,
    longitude,
    address: address || null,
    city: shop.city ?? city,
    postal_code: withoutTextFormula(shop.postal_code) ?? postalCode,
  };
  return Object.fromEntries(Object.entries(found).filter(([, value]) => hasValue(value)));
}
