import { wktToGeoJSON } from 'betterknown';
import { isObject } from '../files/record-file.js';
import { parseJson, readDegrees } from './cells.js';
import { type Position, pointOf } from './geometry.js';

export const ORDERS = ['lat,lon', 'lon,lat'] as const;
export type Order = (typeof ORDERS)[number];

export interface Found {
  /** Longitude and latitude if `isOrdered`, and otherwise as they were written. */
  readonly pair: Position;
  readonly isOrdered: boolean;
}

/** From the surest to the least, since a comma may be a decimal mark and a space may be inside 50° 22′ N. */
const SEPARATORS = [/[;|]/, /(?<=\d\W*[NSEW])[\s,]+/, /[,，]\s+/, /\s+/, /[,，]/];

/** The position in a GeoJSON geometry, in WKT, or in two numbers as a list or as text. */
export function positionIn(given: unknown): Found | undefined {
  const value = typeof given === 'string' ? (parseJson(given.trim()) ?? given) : given;
  if (typeof value === 'string') return value.length < 200 ? (pairIn(value) ?? wktIn(value)) : wktIn(value);
  const pair = pointOf(value);
  const isList = Array.isArray(value) && typeof value[0] !== 'object';
  return pair && { pair, isOrdered: !isList };
}

/** Whether a geometry says that it has no position, as opposed to being unreadable. */
export function isEmptyGeometry(value: unknown): boolean {
  return isObject(value) ? String(value.coordinates) === '' : /^\w+( ZM?| M)? EMPTY$/i.test(String(value));
}

function wktIn(text: string): Found | undefined {
  try {
    // PostGIS writes a height without the Z that announces it.
    const pair = pointOf(
      wktToGeoJSON(text.trim().replace(/(POINT\s*\(\s*[^\s,]+\s+[^\s,]+)\s[^()]*\)$/i, '$1)')),
    );
    return pair && { pair, isOrdered: true };
  } catch {
    return undefined;
  }
}

function pairIn(text: string): Found | undefined {
  const bare = text
    .trim()
    .replace(/^(?:[([]|geo:)(.*?)[)\]]?$/s, '$1')
    .trim();
  for (const separator of SEPARATORS) {
    const parts = bare.split(separator);
    // A third number is a height.
    if (parts.length !== 2 && !(parts.length === 3 && parts[0]?.includes('.'))) continue;
    const [a, b] = parts.map(readDegrees);
    if (typeof a !== 'number' || typeof b !== 'number') continue;
    if (/[NS]/.test(parts[0] ?? '')) return { pair: [b, a], isOrdered: true };
    return { pair: [a, b], isOrdered: /[NS]/.test(parts[1] ?? '') };
  }
  return undefined;
}
