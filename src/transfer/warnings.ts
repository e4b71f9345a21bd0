import { quote } from '../base/errors.js';
import type { Path } from './files/record-file.js';
import type { Field } from './mapping/column-names.js';
import { lookalikes } from './mapping/evidence.js';
import { looksLikeId, looksLikePosition } from './mapping/header-words.js';
import type { ImportPlan } from './plan.js';
import type { Remark } from './remarks.js';
import type { Report } from './report.js';

/** What each main field is called, and what follows from its lack. */
const MAIN_FIELDS: Partial<Record<Field, [called: string, remark?: string]>> = {
  name: ['a name'],
  location: ['a location', ' Locations must be in degrees.'],
  externalId: ['an id', ' Without one, a shop that moves or is renamed is added again.'],
  address: ['an address'],
  city: ['a town'],
  postalCode: ['a postcode'],
  phone: ['a phone number'],
  website: ['a website'],
  openHours: ['opening hours'],
  rating: ['a rating'],
};

/** A net under the guessing of columns: results that are allowed, but seldom what was meant. */
export function warningsAbout({ file, kind, mapping, sample }: ImportPlan, report: Report): Remark[] {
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

  const used = new Set([...mapping.fields.values()].flat(2));
  const free = file.columns.filter((path) => !used.has(path));
  return Object.entries(MAIN_FIELDS).flatMap(([name, [called, remark = '']]): Remark[] => {
    const field = name as Field;
    const forms: Field[] = field === 'location' ? ['latitude', 'longitude', field] : [field];
    if (report.filled[field] || forms.some((form) => mapping.overrides.get(form) === '')) return [];
    const byHeader = { location: looksLikePosition, externalId: looksLikeId }[name];
    const others = [...free.filter((path) => byHeader?.(path)), ...lookalikes(field, free, sample).all];
    // Beside these three, a column that is mapped and empty is nothing unusual.
    const own =
      byHeader || field === 'name' ? forms.flatMap((form) => mapping.fields.get(form)?.flat() ?? []) : [];
    const suspects = [...new Set<Path>([...own, ...others])].slice(0, 4).map((path) => quote(path.join('.')));
    if (suspects.length === 0) return [];
    const maps = field === 'location' ? 'latitude=COLUMN --map longitude=COLUMN, or --map location' : field;
    const advice = `Name its column with --map ${maps}=COLUMN, or none with --map ${field}=.`;
    return [
      {
        fact: `No shop got ${called}, though the file has ${suspects.join(', ')}.${remark}`,
        option: 'map',
        advice,
      },
    ];
  });
}
