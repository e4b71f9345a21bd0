import type { Text } from './bytes.js';
import { ColumnTree, type RecordFile, type Values } from './record-file.js';
import { childNamed, type Element, elementsNamed } from './xml.js';

const TEXTS = ['name', 'address', 'phoneNumber', 'description'];

export async function openKml(text: Text): Promise<RecordFile> {
  const records: RecordFile['records'] = async function* (onProgress) {
    let line = 0;
    for await (const placemarks of elementsNamed(text(onProgress), 'Placemark'))
      yield placemarks.map((placemark) => ({ line: ++line, values: valuesOf(placemark) }));
  };
  const tree = new ColumnTree();
  for await (const batch of records())
    for (const record of batch) if ('values' in record) tree.add(record.values);
  return { format: 'KML', isTable: false, unit: 'record', columns: tree.paths(), records };
}

/** A placemark's own `id` is left out: editors number those afresh at each save. */
function valuesOf(placemark: Element): Values {
  const texts = placemark.children
    .filter(({ name }) => TEXTS.includes(name))
    .map((each) => [each.name, each.text]);
  const pairOf = (item: Element): string[] => [
    item.attributes.name ?? item.name,
    (childNamed(item, 'value') ?? item).text,
  ];
  const data = descendants(placemark, /^(Simple)?Data$/).map(pairOf);
  const points = descendants(placemark, /^Point$/);
  const shapes = points.length > 0 ? points : descendants(placemark, /^(outerBoundaryIs|LineString)$/);
  const coordinates = shapes
    .flatMap((shape) => descendants(shape, /^coordinates$/))
    .map(({ text }) => text.trim().split(/(?<![,\s])\s+(?![,\s])/))
    .map((positions) => positions.map((position) => position.split(/\s*,\s*/)));
  const geometry = coordinates.length > 0 ? { type: 'MultiLineString', coordinates } : null;
  return { ...Object.fromEntries([...texts, ...data]), geometry };
}

function descendants({ children }: Element, name: RegExp): Element[] {
  return children.flatMap((child) => (name.test(child.name) ? [child] : descendants(child, name)));
}
