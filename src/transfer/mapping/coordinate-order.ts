import { labelOf, type Path, type RecordFile, type Values, valueAt } from '../files/record-file.js';
import { OptionError, type Remark } from '../report.js';
import { readDegrees } from '../rows/cells.js';
import { type Order, positionIn } from '../rows/position.js';
import { plainName } from './column-names.js';
import type { Mapping } from './mapping.js';

const ASK = {
  option: 'coordinates',
  advice: 'Say which with --coordinates lat,lon or --coordinates lon,lat.',
} as const;

type Choice = { order: Order; doubt?: Remark };

/** How to read two bare numbers in the column of locations, and a warning if that is only the custom. */
export async function chooseOrder(file: RecordFile, { layout, fields }: Mapping): Promise<Choice> {
  const paths = fields.get('location')?.flat() ?? [];
  const key = plainName(paths[0]?.at(-1) ?? '');
  if (/lat.*(lon|lng)|^geopoint2d$/.test(key)) return { order: 'lat,lon' };
  if (/(lon|lng).*lat/.test(key) || layout.isLongitudeFirst) return { order: 'lon,lat' };
  if (paths.length === 0 || (key === 'geometry' && !file.isTable)) return { order: 'lon,lat' };

  const halves = fields.get('latitude')?.flat() ?? [];
  let isList: boolean | undefined;
  for await (const records of file.records()) {
    const pairs: number[][] = [];
    for (const { values } of records.filter((record) => 'values' in record)) {
      if (halves.some((path) => valueAt(values, path))) continue;
      for (const value of paths.map((path) => valueAt(values, path))) {
        const found = positionIn(value);
        if (!found || found.isOrdered || found.pair.every((degrees) => degrees === 0)) continue;
        isList ??= Array.isArray(value) || String(value).startsWith('[');
        pairs.push(found.pair);
      }
    }
    const order = provenOrder(pairs);
    if (order) return { order };
  }

  if (isList === undefined) return { order: 'lat,lon' };
  const doubt = `Nothing in the file shows whether ${labelOf(paths[0] ?? [])} has latitude or longitude first.`;
  // People write latitude first, and GeoJSON's "coordinates" have longitude first. Other lists have no custom.
  if (!isList)
    return { order: 'lat,lon', doubt: { ...ASK, fact: `${doubt} It was read as latitude, longitude.` } };
  if (key !== 'coordinates') throw new OptionError({ ...ASK, fact: doubt });
  return { order: 'lon,lat', doubt: { ...ASK, fact: `${doubt} It was read as longitude, latitude.` } };
}

/** X is usually the longitude, but some surveys have it the other way round. */
export function withAxesChecked(mapping: Mapping, sample: readonly Values[], given?: Order): Mapping {
  const [east = [], north = []] = [mapping.fields.get('longitude'), mapping.fields.get('latitude')];
  const [x, y] = [east[0]?.[0], north[0]?.[0]];
  if (!x || !y || /lon|lng|经/i.test(x.at(-1) ?? '') || !/x/i.test(x.at(-1) ?? '')) return mapping;
  const degrees = (values: Values, path: Path): number => Number(readDegrees(valueAt(values, path)));
  const order = given ?? provenOrder(sample.map((values) => [degrees(values, x), degrees(values, y)]));
  if (order !== 'lat,lon') return mapping;
  return { ...mapping, fields: new Map([...mapping.fields, ['latitude', east], ['longitude', north]]) };
}

/** Only a longitude can be past 90 degrees. Where records disagree, the fewer are the faulty ones. */
function provenOrder(pairs: number[][]): Order | undefined {
  const proves = (longitude = 0, latitude = 0): boolean =>
    Math.abs(longitude) > 90 && Math.abs(longitude) <= 180 && Math.abs(latitude) <= 90;
  const lead = pairs.filter(([a, b]) => proves(a, b)).length - pairs.filter(([a, b]) => proves(b, a)).length;
  return lead === 0 ? undefined : lead > 0 ? 'lon,lat' : 'lat,lon';
}
