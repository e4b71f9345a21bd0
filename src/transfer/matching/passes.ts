import { fold } from '../../search/text/fold.js';
import { isObject, type Values } from '../files/record-file.js';
import type { ImportPlan } from '../plan.js';
import { hasValue, Rejection } from '../rows/shop-row.js';
import { toColumns } from '../store/shop-rows.js';

/** Says what a record or a shop is known by. Undefined matches nothing. */
export type Key = (shop: Values) => string | undefined;

/** A record and a shop match if `key` of the one equals `key` of one version of the other. Earlier versions go first. */
export type Pass = { key: Key; versions: ((shop: Values) => Values | false)[] };

const keyOf = ({ source, name }: Values, ...others: unknown[]): string =>
  JSON.stringify([source, typeof name === 'string' ? fold(name) : null, ...others]);
// A postcode may have lost its zeros in a spreadsheet, or got them back.
const nameAndAddress: Key = (shop) =>
  keyOf(shop, shop.address, shop.city, String(shop.postal_code ?? '').replace(/^0+|\W/g, ''));
const externalId: Key = ({ source, external_id }) =>
  external_id ? keyOf({ source }, external_id) : undefined;

/** The name with the location, or with the address where there is none. */
export const likeness: Key = (shop) =>
  hasValue(shop.latitude)
    ? keyOf(shop, ...[shop.latitude, shop.longitude].map((degrees) => Math.round(Number(degrees) * 1e5)))
    : nameAndAddress(shop);

/** The ways to find a record's shop where its id finds none, from the surest to the least. */
export function passesFor(plan: ImportPlan): Pass[] {
  const asEdited = (shop: Values): Values => shop;
  const asImported = (shop: Values): Values => ({
    ...withoutFound(shop),
    ...(shop.imported_values as object),
  });
  const asReread = (shop: Values): Values => ({ ...asImported(shop), ...reread(asImported(shop), plan) });
  const ifDeleted = (shop: Values): Values | false => String(shop.id) < '0' && shop;
  // A shop with an id that the file could have given is not the file's. Nor is one whose id was cleared by an edit.
  const isFree = (shop: Values): boolean =>
    plan.kind === 'export'
      ? !shop.external_id
      : !(shop.external_id && plan.mapping.fields.has('externalId')) && !isDetached(shop);
  const pass = (key: Key, ...versions: Pass['versions']): Pass => ({
    key,
    versions: versions.map((version) => (shop) => isFree(shop) && version(shop)),
  });
  if (plan.kind === 'export')
    return [{ key: externalId, versions: [ifDeleted] }, pass(likeness, asEdited, asImported)];

  const swapped = (shop: Values): Values => ({ ...shop, latitude: shop.longitude, longitude: shop.latitude });
  const isNowhere = (shop: Values): boolean => !hasValue(asImported(shop).latitude);
  const hasNewPlace = (shop: Values): boolean =>
    ['address', 'city', 'postal_code'].some((column) => column in reread(asImported(shop), plan));
  return [
    { key: externalId, versions: [ifDeleted, (shop) => !isDetached(shop) && asReread(shop)] },
    // A file knows a shop as it was imported. All that follows finds one that was read otherwise, or had no location.
    pass(likeness, asImported, asEdited, asReread, (shop) => swapped(asImported(shop))),
    pass(nameAndAddress, (shop) => isNowhere(shop) && asReread(shop)),
    pass(keyOf, (shop) => isNowhere(shop) && hasNewPlace(shop) && asReread(shop)),
  ];
}

function isDetached({ imported_values }: Values): boolean {
  return isObject(imported_values) && 'external_id' in imported_values;
}

/** An import leaves in the attributes each column that it does not recognise. These are what the present one finds there. */
export function reread({ attributes }: Values, { readRow }: ImportPlan): Values {
  const row = readRow(isObject(attributes) ? structuredClone(attributes) : {});
  // A record that has nothing but an id is rejected, and still tells its id.
  const fields = row instanceof Rejection ? {} : row.fields;
  return withValues(toColumns({ ...fields, externalId: row.externalId }));
}

export function withoutFound(shop: Values): Values {
  return shop.location_accuracy ? { ...shop, latitude: null, longitude: null } : shop;
}

export function withValues(columns: Values): Values {
  return Object.fromEntries(Object.entries(columns).filter(([, value]) => hasValue(value)));
}
