import { getTableColumns } from 'drizzle-orm';
import { PackedRow, packedColumns } from '../cache/index.js';
import { type Shop, shops } from '../catalog/tables.js';
import type { FieldHint } from './execution/hints.js';

const COLUMNS = packedColumns(shops);
const LATITUDE = COLUMNS.indexOf('latitude');
const HIDDEN = COLUMNS.indexOf('hidden');
const LOCATION = ['latitude', 'longitude'];
/** The types whose JSON in a row is also their JSON in an answer. */
const AS_PACKED = /^(text(\[\])?|integer|double precision|boolean)$/;

/** A mutation's result is a plain row, and is left to the resolvers. */
function packedJson(row: unknown, column: number): string | undefined {
  return row instanceof PackedRow ? PackedRow.jsonOf(row, column) : undefined;
}

export function hasLocation(shop: Shop): shop is Shop & { latitude: number; longitude: number } {
  return (packedJson(shop, LATITUDE) ?? String(shop.latitude)) !== 'null';
}

export function isHidden(shop: Shop): boolean {
  return (packedJson(shop, HIDDEN) ?? String(shop.hidden)) === 'true';
}

/** Lets the executor copy a shop's fields from its cached row, but for those that are `resolved` otherwise. */
export function packedFields(resolved: string[]): Record<string, FieldHint> {
  const hints: Record<string, FieldHint> = {};
  for (const [name, column] of Object.entries(getTableColumns(shops))) {
    if (resolved.includes(name) || (name !== 'id' && !AS_PACKED.test(column.getSQLType()))) continue;
    hints[`${LOCATION.includes(name) ? 'Location' : 'Shop'}.${name}`] = { column: COLUMNS.indexOf(name) };
  }
  return hints;
}
