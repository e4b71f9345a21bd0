import { isObject, type Values, valueAt } from './record-file.js';

const WEB_MERCATOR = [3857, 102_100, 102_113];
const EARTH_RADIUS = 6_378_137;

/** A feature of GeoJSON or ArcGIS has its properties brought up beside its id and its geometry. */
export function flattenFeature(record: Values, spatialReference?: unknown): Values {
  if (record.type === 'Feature' || ('geometry' in record && isObject(record.properties))) {
    const { type: _type, bbox: _bbox, properties, id, ...members } = record;
    const values: Values = {
      ...members,
      ...(isObject(properties) && properties),
      geometry: members.geometry,
    };
    if (id !== undefined && String(id) !== String(values.id))
      values['id' in values ? 'feature_id' : 'id'] = id;
    return values;
  }
  const { attributes, geometry } = record;
  if (
    !isObject(attributes) ||
    !Object.keys(record).every((key) => /^(attributes|geometry|centroid)$/.test(key))
  )
    return record;
  return isObject(geometry)
    ? { ...attributes, geometry: fromArcGis(geometry, spatialReference) }
    : attributes;
}

function fromArcGis(
  { x, y, rings, points, paths, spatialReference }: Values,
  ofFile: unknown,
): Values | null {
  const coordinates = rings ?? points ?? paths ?? (typeof x === 'number' ? [x, y] : undefined);
  if (!coordinates) return null;
  const isMercator = WEB_MERCATOR.includes(valueAt(spatialReference ?? ofFile, ['wkid']) as number);
  const type = rings ? 'Polygon' : 'MultiPoint';
  return { type, coordinates: isMercator ? inDegrees(coordinates) : coordinates };
}

function inDegrees(coordinates: unknown): unknown {
  if (!Array.isArray(coordinates)) return coordinates;
  const [x, y] = coordinates;
  if (typeof x !== 'number') return coordinates.map(inDegrees);
  const radians = [x / EARTH_RADIUS, Math.atan(Math.sinh(y / EARTH_RADIUS))];
  return radians.map((angle) => Number(((angle * 180) / Math.PI).toFixed(7)));
}
