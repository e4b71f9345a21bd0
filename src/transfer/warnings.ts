import { quote } from '../base/errors.js';
import type { Path } from './files/record-file.js';
import type { Field } from './mapping/column-names.js';
import { looksLikeId, looksLikePosition } from './mapping/header-words.js';
import type { ImportPlan } from './plan.js';
import type { Report } from './report.js';

/** A net under the guessing of columns: results that are allowed, but seldom what was meant. */
export function warningsAbout({ file, kind, mapping, options }: ImportPlan, report: Report): string[] {
  if (report.imported === 0) {
    const cause = report.notes.length > 0 ? 'no record of the file could be used' : 'the file has no records';
    return [`Nothing was imported: ${cause}.`];
  }
  if (kind !== 'feed') return [];

  const originsOf = (...fields: Field[]): Path[] =>
    fields.flatMap((field) => mapping.fields.get(field)?.flat() ?? []);
  const used = new Set(originsOf(...mapping.fields.keys()));
  const suspects = (looksSo: (path: Path) => boolean, ...fields: Field[]): string => {
    if (options.map?.some((option) => fields.some((field) => option === `${field}=`))) return '';
    const paths = [
      ...originsOf(...fields),
      ...file.columns.filter((path) => !used.has(path) && looksSo(path)),
    ];
    return paths
      .slice(0, 4)
      .map((path) => quote(path.join('.')))
      .join(', ');
  };
  const positions =
    !report.filled.location && suspects(looksLikePosition, 'latitude', 'longitude', 'location');
  const ids = !report.filled.externalId && suspects(looksLikeId, 'externalId');
  return [
    report.filled.name === 0 && `No shop got a name, though the file has ${suspects(() => false, 'name')}.`,
    positions &&
      `No shop got a location, though the file has ${positions}. Locations must be in degrees. ` +
        'Name their columns with --map latitude=COLUMN --map longitude=COLUMN, or --map location=COLUMN.',
    ids &&
      `No shop got an id, though the file has ${ids}. Without one, a shop that moves or is renamed is added again. ` +
        'Name its column with --map externalId=COLUMN.',
  ].filter((warning) => typeof warning === 'string' && warning !== '') as string[];
}
