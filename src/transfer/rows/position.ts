import { wktToGeoJSON } from 'betterknown';
import { isObject } from '../files/record-file.js';
import { NUMERIC, parseJson, readDegrees } from './cells.js';

export type Order = 'lat,lon' | 'lon,lat';
/** `pair` is longitude and latitude if `isOrdered`, and otherwise as they were written. */
type Found = { pair: Position; isOrdered: boolean };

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
    const flat = text.trim().replace(/(POINT\s*\(\s*[^\s,]+\s+[^\s,]+)\s[^()]*\)$/i, '$1)');
    const pair = pointOf(wktToGeoJSON(flat));
    return pair && { pair, isOrdered: true };
  } catch {
    return undefined;
  }
}

function pairIn(text: string): Found | undefined {
  const bare = text.trim().replace(/^(?:[([]|geo:)(.*?)[)\]]?$/s, '$1');
  for (const separator of SEPARATORS) {
    const parts = bare.trim().split(separator);
    // A third number is a height.
    if (parts.length !== 2 && !(parts.length === 3 && parts[0]?.includes('.'))) continue;
    const [a, b] = parts.map(readDegrees);
    if (typeof a !== 'number' || typeof b !== 'number') continue;
    if (/[NS]/.test(parts[0] ?? '')) return { pair: [b, a], isOrdered: true };
    return { pair: [a, b], isOrdered: /[NS]/.test(parts[1] ?? '') };
  }
  return undefined;
}

export type Position = [longitude: number, latitude: number];

/** The point that stands for a GeoJSON geometry or position. */
export function pointOf(geometry: unknown): Position | undefined {
  return centreOf(linesOf(geometry));
}

/** Every run of positions in a geometry, without the holes of polygons. */
function linesOf(value: unknown): Position[][] {
  if (isPosition(value)) return [[toPosition(value)]];
  if (Array.isArray(value))
    return value.length > 0 && value.every(isPosition) ? [value.map(toPosition)] : value.flatMap(linesOf);
  if (!isObject(value)) return [];
  const { type, coordinates, geometries } = value;
  if (type === 'Polygon') return linesOf(coordinates).slice(0, 1);
  if (type === 'MultiPolygon' && Array.isArray(coordinates))
    return coordinates.flatMap((rings) => linesOf(rings).slice(0, 1));
  return linesOf(coordinates ?? geometries);
}

/** Some writers quote their numbers. */
function isPosition(value: unknown): value is unknown[] {
  const isNumeric = (item: unknown): boolean =>
    typeof item === 'number' || (typeof item === 'string' && NUMERIC.test(item));
  return Array.isArray(value) && isNumeric(value[0]) && isNumeric(value[1]);
}

function toPosition([longitude, latitude]: unknown[]): Position {
  return [Number(longitude), Number(latitude)];
}

/** The centre of the area that closed lines enclose, or else the mean of the positions. */
function centreOf(lines: Position[][]): Position | undefined {
  const origin = lines[0]?.[0];
  if (!origin || lines.flat().length === 1) return origin;
  // Measured from the first position, an outline across the antimeridian is in one piece.
  const local = lines.map((line) => line.map(([x, y]): Position => [wrap(x - origin[0]), y - origin[1]]));
  const areas = local.map(enclosedBy).filter((part) => part.weight > 0);
  const parts = areas.length > 0 ? areas : local.flat().map((centre) => ({ centre, weight: 1 }));
  const total = parts.reduce((sum, { weight }) => sum + weight, 0);
  const mean = (axis: 0 | 1): number =>
    origin[axis] + parts.reduce((sum, part) => sum + part.centre[axis] * part.weight, 0) / total;
  const longitude = Math.abs(origin[0]) <= 180 ? wrap(mean(0)) : mean(0);
  return [Number(longitude.toFixed(7)), Number(mean(1).toFixed(7))];
}

/** The shoelace formula. A line that is not closed has no weight. */
function enclosedBy(line: Position[]): { centre: Position; weight: number } {
  let [area, x, y] = [0, 0, 0];
  if (String(line[0]) === String(line.at(-1))) {
    line.slice(1).forEach(([x2, y2], index) => {
      const [x1, y1] = line[index] as Position;
      const cross = x1 * y2 - x2 * y1;
      area += cross;
      x += (x1 + x2) * cross;
      y += (y1 + y2) * cross;
    });
  }
  return { centre: [x / (3 * area), y / (3 * area)], weight: Math.abs(area) > 1e-16 ? Math.abs(area) : 0 };
}

function wrap(longitude: number): number {
  return longitude - 360 * Math.round(longitude / 360);
}
