import { quote } from '../base/errors.js';
import type { Path } from './files/record-file.js';
import type { Field } from './mapping/column-names.js';
import { looksLikeId, looksLikePosition } from './mapping/header-words.js';
import type { ImportPlan } from './plan.js';
import type { Remark } from './remarks.js';
import type { Report } from './report.js';

/** A net under the guessing of columns: results that are allowed, but seldom what was meant. */
export function warningsAbout({ file, kind, mapping, options }: ImportPlan, report: Report): Remark[] {
  if (report.imported === 0) {
    const cause = report.notes.length > 0 ? 'no record of the file could be used' : 'the file has no records';
    return [{ fact: `Nothing was imported: ${cause}.` }];
  }
  if (report.counts.outdated > 0 && kind === 'export') {
    const fact = `${report.counts.outdated} rows were not applied, since the history does not show what they held when they were exported. Export again, and repeat the edits.`;
    const advice = 'Or restore the file as a backup, over later changes, with --keep-ids.';
    return [{ fact, option: 'keepIds', advice }];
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
  const warnings: (Remark | false)[] = [
    report.filled.name === 0 && {
      fact: `No shop got a name, though the file has ${suspects(() => false, 'name')}.`,
    },
    Boolean(positions) && {
      fact: `No shop got a location, though the file has ${positions}. Locations must be in degrees.`,
      option: 'map',
      advice:
        'Name their columns with --map latitude=COLUMN --map longitude=COLUMN, or --map location=COLUMN.',
    },
    Boolean(ids) && {
      fact: `No shop got an id, though the file has ${ids}. Without one, a shop that moves or is renamed is added again.`,
      option: 'map',
      advice: 'Name its column with --map externalId=COLUMN.',
    },
  ];
  return warnings.filter((warning) => warning !== false);
}
