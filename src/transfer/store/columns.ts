import { getTableColumns } from 'drizzle-orm';
import { SHOP_FIELDS, type ShopFieldName } from '../../catalog/shop-fields.js';
import { shops } from '../../catalog/tables.js';
import type { Values } from '../files/record-file.js';

const COLUMNS = getTableColumns(shops);
/** The field of each column that a file can give. */
export const FIELD_OF_COLUMN = new Map(
  (Object.keys(SHOP_FIELDS) as ShopFieldName[]).map((field) => [COLUMNS[field].name, field]),
);
export const WRITTEN_COLUMNS = [...FIELD_OF_COLUMN.keys(), 'imported_values'];
export const OWN_COLUMNS = ['id', 'version', 'created_at', 'updated_at'];

/** A record in the terms of the table. */
export interface ShopRecord {
  line: number;
  source: string | null;
  external_id: string | null;
  /** Keyed by column. */
  fields: Values;
  /** The id, version and times that an export gave it, as far as they can still be read. An id that was cleared is null. */
  identity?: Values | undefined;
}

/** Renames a shop's properties to the table's columns. */
export function toColumns(properties: Values): Values {
  const columns: Values = {};
  for (const property in properties) columns[COLUMNS[property as ShopFieldName].name] = properties[property];
  return columns;
}
