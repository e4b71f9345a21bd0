import { z } from 'zod';
import { fillEmpty, MAX_CATEGORIES_PER_SHOP } from '../../catalog/shop-fields.js';
import { categoryFields, isId, shopFields } from '../../catalog/validation.js';
import type { Values } from '../files/record-file.js';
import type { Mapping } from '../mapping/mapping.js';
import { type DecimalMark, joinLists, Misfit, NUMERIC, readCode, readList } from './cells.js';
import { readAddress, readLocation } from './place.js';
import { plainFieldReader } from './plain-fields.js';
import type { Order } from './position.js';
import { fitting, RecordReader } from './record-reader.js';

export type RowCategories = { by: 'name' | 'id'; values: string[] };

/** What a file says about one shop. A field that the file has no column for is absent, not null. */
export interface ShopRow {
  source: string | null;
  externalId: string | null;
  /** Keyed by the shop's property names. */
  fields: Values;
  categories?: RowCategories | undefined;
  /** The id, version and times. A new shop gets them under `--keep-ids`, and an export finds its shop by them. */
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

export type RowReader = (values: Values) => ShopRow | Rejection;

export interface RowContext {
  readonly mapping: Mapping;
  readonly source: string;
  readonly decimalMark: DecimalMark | undefined;
  readonly order: Order;
  readonly keepIds: boolean;
}

export const TOTALS_LABEL = /^(grand |sub)?totals?:?$|^(sum|summe|合计|总计)$/i;

const joinNames = joinLists('names');
const readId = (value: unknown): string | Misfit => fitting(shopFields.externalId, readCode(value));

export const categoryList = z
  .array(categoryFields.name)
  .max(MAX_CATEGORIES_PER_SHOP, `must hold at most ${MAX_CATEGORIES_PER_SHOP} categories`);

/** Gives a function that reads the records of someone else's file. */
export function shopRowReader({ mapping, source, decimalMark, order, keepIds }: RowContext): RowReader {
  const columns = mapping.fields;
  const readPlainFields = plainFieldReader(mapping, decimalMark);

  return (values) => {
    const record = new RecordReader(values);
    const externalId = record.take(columns.get('externalId'), readId);
    if (record.misfits.length > 0) return new Rejection(record.misfits.join());
    if (keepIds && !isId(externalId ?? ''))
      return new Rejection('its id is not from 1 to 2^63-1, so it cannot be kept', externalId);

    const fields = readPlainFields(record);
    if (columns.has('address') || columns.has('street'))
      fields.address = readAddress(record, mapping, fields.country);
    if (columns.has('latitude') || columns.has('location'))
      Object.assign(fields, readLocation(record, mapping, order));
    const categories = readCategories(record, mapping);

    const describesShop = fields.name || categories?.values.length || Object.values(fields).some(isSaid);
    if (!describesShop && (columns.has('name') || !externalId)) {
      const causes = record.misfits.map((misfit) => `: ${misfit}`).slice(0, 1);
      return new Rejection(`it has no name and nothing else that describes a shop${causes}`, externalId);
    }
    if (isTotals(externalId, fields, categories)) return new Rejection('it is a row of totals');

    // A value that is still in the record did not fit. Whatever it means, it must not show a shop to the public.
    if (fields.hidden === null && record.find(columns.get('hidden'))) fields.hidden = true;
    const leftOver = record.leftOver();
    fields.attributes = leftOver && fitting(shopFields.attributes, leftOver);
    if (fields.attributes instanceof Misfit)
      return new Rejection(`its other values ${fields.attributes.reason}`, externalId);
    fillEmpty(fields);
    const identity = keepIds ? { id: externalId } : undefined;
    return { source, externalId, fields, categories, identity, misfits: record.misfits };
  };
}

const isSaid = (value: unknown): boolean => hasValue(value) && value !== '-';

export function hasValue(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : value !== null && value !== undefined;
}

/** A label with nothing but figures beside it. A shop named Total has an id, a place or some other text. */
function isTotals(externalId: string | null, fields: Values, categories: ShopRow['categories']): boolean {
  if (!TOTALS_LABEL.test(String(externalId ?? fields.name))) return false;
  const { name, ...others } = fields;
  // A column of postcodes may have been added up too.
  const isFigure = (value: unknown): boolean => NUMERIC.test(String(value));
  const values = Object.values(others);
  if (categories?.values.length || values.some((value) => typeof value === 'string' && !isFigure(value)))
    return false;
  return externalId ? !name : !others.latitude && values.some(isFigure);
}

function readCategories(record: RecordReader, { fields }: Mapping): ShopRow['categories'] {
  const by = fields.has('categoryKeys') ? 'id' : 'name';
  const origins = fields.get(by === 'id' ? 'categoryKeys' : 'categories');
  const cleaned = (value: unknown): unknown =>
    by === 'id' && typeof value === 'string' ? readCode(value) : value;
  const parse = (value: unknown): string[] | Misfit =>
    fitting(categoryList, readList(cleaned(value), 'names'));
  return origins && { by, values: record.take(origins, parse, joinNames) ?? [] };
}
