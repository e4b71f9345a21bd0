import { z } from 'zod';
import { fillEmpty, MAX_CATEGORIES_PER_SHOP } from '../../catalog/shop-fields.js';
import { categoryFields, isId, shopFields } from '../../catalog/validation.js';
import type { Path, Values } from '../files/record-file.js';
import { type DecimalMark, Misfit, readCode, readDegrees, readList, readText } from './cells.js';
import { pointOf } from './geometry.js';
import type { Mapping } from './mapping.js';
import { readPlainFields } from './plain-fields.js';
import { fitting, RecordReader } from './record-reader.js';

/** What a file says about one shop. A field that the file has no column for is absent, not null. */
export interface ShopRow {
  source: string | null;
  externalId: string | null;
  /** Keyed by the shop's property names. */
  fields: Values;
  categories?: { by: 'name' | 'id'; values: string[] } | undefined;
  /** Used only for a new shop, and only under `--keep-ids`. */
  identity?: Values | undefined;
  misfits: string[];
}

/** Why a record cannot be imported. Its id, if known, keeps its shop from counting as missing. */
export class Rejection {
  constructor(
    readonly reason: string,
    readonly externalId: string | null = null,
  ) {}
}

export interface RowContext {
  readonly mapping: Mapping;
  readonly source: string;
  readonly decimalMark: DecimalMark | undefined;
  readonly keepIds: boolean;
}

export const categoryList = z
  .array(categoryFields.name)
  .max(MAX_CATEGORIES_PER_SHOP, `must hold at most ${MAX_CATEGORIES_PER_SHOP} categories`);

export function readShopRow(
  values: Values,
  { mapping, source, decimalMark, keepIds }: RowContext,
): ShopRow | Rejection {
  const record = new RecordReader(values);
  const columns = mapping.fields;
  const externalId = record.take(columns.get('externalId'), (value) =>
    fitting(shopFields.externalId, readCode(value)),
  );
  if (record.misfits.length > 0) return new Rejection(record.misfits.join());
  if (keepIds && !isId(externalId ?? ''))
    return new Rejection('its id is not from 1 to 2^63-1, as --keep-ids needs', externalId);

  const fields = readPlainFields(record, mapping, decimalMark);
  if (columns.has('street') && !fields.address) fields.address = readStreet(record, mapping);
  if (columns.has('latitude') || columns.has('location'))
    Object.assign(fields, readLocation(record, mapping));
  const categories = readCategories(record, mapping);

  const describesShop = [...Object.values(fields), categories?.values].some(
    (value) => [value ?? []].flat().length > 0,
  );
  if (!describesShop && (columns.has('name') || !externalId))
    return new Rejection('it has no name and nothing else that describes a shop', externalId);

  if (isTotals(externalId, fields, categories)) return new Rejection('it is a row of totals');

  const attributes = fitting(shopFields.attributes, record.leftOver());
  if (attributes instanceof Misfit) return new Rejection(`its other values ${attributes.reason}`, externalId);
  fields.attributes = Object.keys(attributes).length > 0 ? attributes : null;
  fillEmpty(fields);
  return {
    source,
    externalId,
    fields,
    categories,
    identity: keepIds ? { id: externalId } : undefined,
    misfits: record.misfits,
  };
}

/** A label with nothing but figures beside it. A shop named Total has an id, a place or some other text. */
function isTotals(
  externalId: string | null,
  { name, ...others }: Values,
  categories: ShopRow['categories'],
): boolean {
  if (!/^(grand |sub)?totals?:?$|^(sum|summe|合计|总计)$/i.test(String(externalId ?? name))) return false;
  const values = Object.values(others);
  if (categories?.values.length || values.some((value) => typeof value === 'string')) return false;
  return externalId ? !name : !others.latitude && values.some((value) => typeof value === 'number');
}

function readStreet(record: RecordReader, { fields }: Mapping): string | null {
  const street = record.take(fields.get('street'), (value) => fitting(shopFields.address, readText(value)));
  const number =
    street && record.take(fields.get('houseNumber'), (value) => fitting(shopFields.address, readCode(value)));
  return number ? `${number} ${street}` : street;
}

/** Half a location is none, and then both halves stay in the attributes. */
function readLocation(
  record: RecordReader,
  { fields }: Mapping,
): { latitude: number | null; longitude: number | null } {
  const half = (field: 'latitude' | 'longitude'): { path: Path; degrees: number | Misfit } | undefined => {
    const path = record.find(fields.get(field));
    return path && { path, degrees: fitting(shopFields[field], readDegrees(record.at(path))) };
  };
  const [north, east] = [half('latitude'), half('longitude')];
  if (typeof north?.degrees === 'number' && typeof east?.degrees === 'number') {
    record.remove(north.path);
    record.remove(east.path);
    return { latitude: north.degrees, longitude: east.degrees };
  }
  for (const found of [north, east]) {
    if (found?.degrees instanceof Misfit) record.noteMisfit(found.path, found.degrees.reason);
    else if (found && !(north && east)) record.noteMisfit(found.path, 'is half a location');
  }

  const point = record.take(fields.get('location'), (value) => {
    const [longitude, latitude] = pointOf(value) ?? [];
    const isOnEarth =
      shopFields.latitude.safeParse(latitude).success && shopFields.longitude.safeParse(longitude).success;
    return isOnEarth
      ? { latitude: latitude as number, longitude: longitude as number }
      : new Misfit('is not a location in degrees');
  });
  return point ?? { latitude: null, longitude: null };
}

function readCategories(record: RecordReader, { fields }: Mapping): ShopRow['categories'] {
  const by = fields.has('categoryKeys') ? 'id' : 'name';
  const paths = fields.get(by === 'id' ? 'categoryKeys' : 'categories');
  const parse = (value: unknown): string[] | Misfit =>
    fitting(
      categoryList,
      readList(by === 'id' && typeof value === 'string' ? readCode(value) : value, 'names'),
    );
  return paths && { by, values: record.take(paths, parse) ?? [] };
}
