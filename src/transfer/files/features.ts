import { type FileRecord, isObject, type RecordFile, type Values, valueAt } from './record-file.js';

const WEB_MERCATOR = [3857, 102_100, 102_113];
const EARTH_RADIUS = 6_378_137;

/** A feature of GeoJSON or ArcGIS has its properties brought up beside its id and its geometry. */
export function flattenFeature(record: Values, spatialReference?: unknown): Values {
  if (record.type === 'Feature' || ('geometry' in record && isObject(record.properties))) {
    const { type: _type, bbox: _bbox, properties, id, ...members } = record;
    const { geometry } = members;
    const values: Values = { ...members, ...(isObject(properties) && properties), geometry };
    if (id !== undefined && String(id) !== String(values.id))
      values['id' in values ? 'feature_id' : 'id'] = id;
    return values;
  }
  const { attributes, geometry } = record;
  const isOfArcGis = (key: string): boolean => /^(attributes|geometry|centroid)$/.test(key);
  if (!isObject(attributes) || !Object.keys(record).every(isOfArcGis)) return record;
  return isObject(geometry)
    ? { ...attributes, geometry: fromArcGis(geometry, spatialReference) }
    : attributes;
}

function fromArcGis({ x, y, rings, points, paths, spatialReference }: Values, ofFile: unknown): unknown {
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

/** The keys of an element that only say where it is, and its `type`, which is no category. */
const STRUCTURE = ['type', 'lat', 'lon', 'center', 'bounds', 'geometry', 'nodes', 'members'];

/** Gives each tagged element of an Overpass answer a geometry, and leaves out those that are only parts of others. */
export async function withOverpassGeometry(file: RecordFile): Promise<RecordFile> {
  const has = (key: string): boolean => file.columns.some(([name]) => name === key);
  if (!file.format.includes('"elements"') || !['type', 'id', 'tags'].every(has)) return file;
  /** By type and id, a node's position or the keys of the parts of a way. */
  const shapes = new Map<string, number[] | string[]>();
  const parts = new Set<string>();
  const seenIds = new Map<unknown, unknown>();
  const sharedIds = new Set<unknown>();
  for await (const records of file.records()) {
    for (const { values } of records.filter((record) => 'values' in record)) {
      const keys = partsOf(values);
      shapes.set(`${values.type}/${values.id}`, positionOf(values) ?? keys);
      for (const key of keys) parts.add(key);
      if (!values.tags) continue;
      if ((seenIds.get(values.id) ?? values.type) !== values.type) sharedIds.add(values.id);
      seenIds.set(values.id, values.type);
    }
  }

  function outlineOf(element: Values): unknown {
    const { center, geometry, bounds } = element;
    const point = positionOf(element) ?? positionOf(center);
    if (point) return point;
    if (Array.isArray(geometry)) return geometry.map(positionOf).filter(Boolean);
    const drawn = outerMembers(element).flatMap((member) => (member.geometry ? [outlineOf(member)] : []));
    if (drawn.length > 0) return drawn;
    // A relation's parts are ways, whose parts are nodes.
    const resolved = resolve(partsOf(element), 2);
    if (resolved.flat().length > 0) return resolved;
    if (!isObject(bounds)) return undefined;
    return ['min', 'max'].map((corner) => [bounds[`${corner}lon`], bounds[`${corner}lat`]]);
  }

  function resolve(keys: string[], levels: number): unknown[] {
    return keys.flatMap((key) => {
      const shape = shapes.get(key) ?? [];
      if (typeof shape[0] === 'number') return [shape];
      return levels > 1 && shape.length > 0 ? [resolve(shape as string[], levels - 1)] : [];
    });
  }

  function toShop(record: FileRecord): FileRecord[] {
    if (!('values' in record)) return [record];
    const { type, id, tags } = record.values;
    if (!isObject(tags) || (parts.has(`${type}/${id}`) && !(tags.name || tags.shop || tags.amenity)))
      return [];
    const coordinates = outlineOf(record.values);
    const values = Object.fromEntries(
      Object.entries(record.values).filter(([key]) => !STRUCTURE.includes(key)),
    );
    // Nodes, ways and relations are numbered apart.
    if (sharedIds.has(id) && type !== 'node') values.id = `${type}/${id}`;
    Object.assign(values, { osm_type: type, geometry: coordinates && { coordinates } });
    return [{ line: record.line, values }];
  }

  return {
    ...file,
    format: 'an Overpass answer',
    columns: [...file.columns.filter(([key = '']) => !STRUCTURE.includes(key)), ['osm_type'], ['geometry']],
    async *records(onProgress) {
      for await (const records of file.records(onProgress)) yield records.flatMap(toShop);
    },
  };
}

function positionOf(value: unknown): number[] | undefined {
  return isObject(value) && typeof value.lon === 'number' ? [value.lon, value.lat as number] : undefined;
}

function outerMembers({ members }: Values): Values[] {
  return Array.isArray(members) ? members.filter(isObject).filter(({ role }) => role !== 'inner') : [];
}

function partsOf(element: Values): string[] {
  if (Array.isArray(element.nodes)) return element.nodes.map((id) => `node/${id}`);
  return outerMembers(element).map(({ type, ref }) => `${type}/${ref}`);
}
