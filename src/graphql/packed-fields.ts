import { getTableColumns } from 'drizzle-orm';
import { PackedRow, packedColumns } from '../cache/index.js';
import { type Shop, shops } from '../catalog/tables.js';
import type { FieldHint } from './execution/hints.js';

const COLUMNS = packedColumns(shops);
const LATITUDE = COLUMNS.indexOf('latitude');
const CATEGORY_IDS = COLUMNS.indexOf('categoryIds');
const HIDDEN = COLUMNS.indexOf('hidden');
const LOCATION = ['latitude', 'longitude'];
/** The types whose JSON in a row is also their JSON in an answer. */
const AS_PACKED = /^(text(\[\])?|integer|double precision|boolean|timestamp.*)$/;

const [QUOTE, COMMA, LETTER_T] = [0x22, 0x2c, 0x74];

// Every listed shop is asked these, so they parse nothing. A mutation's result is a plain row.

export function hasLocation(shop: Shop): shop is Shop & { latitude: number; longitude: number } {
  if (!(shop instanceof PackedRow)) return shop.latitude !== null;
  return PackedRow.offsetOf(shop, LATITUDE + 1) > PackedRow.offsetOf(shop, LATITUDE);
}

export function isHidden(shop: Shop): boolean {
  if (!(shop instanceof PackedRow)) return shop.hidden;
  return PackedRow.blockOf(shop).view.getUint8(PackedRow.offsetOf(shop, HIDDEN)) === LETTER_T;
}

export function categoryIdsOf(shop: Shop): readonly (bigint | string)[] {
  if (!(shop instanceof PackedRow)) return shop.categoryIds;
  const { view } = PackedRow.blockOf(shop);
  const end = PackedRow.offsetOf(shop, CATEGORY_IDS + 1) - 1;
  // Most shops have one. An empty array that is pushed to takes room for 17.
  let ids: string[] | undefined;
  for (let at = PackedRow.offsetOf(shop, CATEGORY_IDS) + 1, id = ''; at < end; at++) {
    const byte = view.getUint8(at);
    if (byte !== QUOTE && byte !== COMMA) id += String.fromCharCode(byte);
    else if (id) {
      if (!ids?.push(id)) ids = [id];
      id = '';
    }
  }
  return ids ?? [];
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
