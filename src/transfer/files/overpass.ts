import { type FileRecord, isObject, type RecordFile, type Values } from './record-file.js';

/** The keys of an element that only say where it is, and its `type`, which is no category. */
const STRUCTURE = ['type', 'lat', 'lon', 'center', 'bounds', 'geometry', 'nodes', 'members'];

export function isOverpass({ format, columns }: RecordFile): boolean {
  return (
    format.includes('"elements"') &&
    ['type', 'id', 'tags'].every((key) => columns.some(([name]) => name === key))
  );
}

/** Gives each tagged element of an Overpass answer a geometry, and leaves out those that are only parts of others. */
export async function withOverpassGeometry(file: RecordFile): Promise<RecordFile> {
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
    const drawn = outerMembers(element)
      .filter((member) => member.geometry)
      .map(outlineOf);
    if (drawn.length > 0) return drawn;
    // A relation's parts are ways, whose parts are nodes.
    const resolved = resolve(partsOf(element), 2);
    if (resolved.flat().length > 0) return resolved;
    return isObject(bounds)
      ? [
          [bounds.minlon, bounds.minlat],
          [bounds.maxlon, bounds.maxlat],
        ]
      : undefined;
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
    const values: Values = Object.fromEntries(
      Object.entries(record.values).filter(([key]) => !STRUCTURE.includes(key)),
    );
    // Nodes, ways and relations are numbered apart.
    if (sharedIds.has(id) && type !== 'node') values.id = `${type}/${id}`;
    return [
      { line: record.line, values: { ...values, osm_type: type, geometry: coordinates && { coordinates } } },
    ];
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
  return Array.isArray(members)
    ? members.filter((member) => isObject(member) && member.role !== 'inner')
    : [];
}

function partsOf(element: Values): string[] {
  if (Array.isArray(element.nodes)) return element.nodes.map((id) => `node/${id}`);
  return outerMembers(element).map(({ type, ref }) => `${type}/${ref}`);
}
