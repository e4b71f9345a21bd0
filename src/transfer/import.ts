import { sql } from 'drizzle-orm';
import { beginImport, finishImport, joinImport } from '../catalog/history/imports.js';
import type { Database, Db } from '../db/database.js';
import { labelOf, type Path } from './files/record-file.js';
import { importCategories } from './import-categories.js';
import { importShops } from './import-shops.js';
import type { Field } from './mapping/column-names.js';
import { lookalikes } from './mapping/evidence.js';
import { looksLikeId, looksLikePosition } from './mapping/header-words.js';
import type { ImportPlan } from './plan.js';
import type { Remark, Report } from './report.js';
import { type RunOptions, runWork, type Steps } from './run.js';
import { saveReading } from './sources.js';

/** Imports the file, and fills in the report. */
export function runImport(
  database: Database,
  plan: ImportPlan,
  report: Report,
  options: RunOptions,
): Promise<void> {
  const [{ kind, source = '', fileName: file }, { dryRun }] = [plan, plan.options];
  let id: string | undefined;

  async function enter(tx: Db): Promise<string | undefined> {
    // These changes are not edits.
    await tx.execute(sql`select set_config('breakwater.importing', 'on', true)`);
    if (id !== undefined) await joinImport(tx, id);
    else if (!dryRun && kind !== 'categories')
      id = await beginImport(tx, { source, file, startedBy: options.author });
    return id;
  }

  async function run(steps: Steps): Promise<void> {
    if (kind === 'categories') await steps.write((tx) => importCategories(tx, plan, report));
    else await importShops(steps, plan, report, options);
    report.warnings.push(...plan.warnings, ...warningsAbout(plan, report));
    if (kind === 'feed' && !dryRun && report.imported > 0)
      await steps.write((tx) => saveReading(tx, source, plan.reading));
    if (id !== undefined && (await steps.write((tx) => finishImport(tx, id as string)))) report.importId = id;
  }
  return runWork(database, { name: 'import', dryRun, enter, run }, options);
}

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
    const suspects = [...new Set<Path>([...own, ...others])].slice(0, 4).map(labelOf);
    if (suspects.length === 0) return [];
    const maps = field === 'location' ? 'latitude=COLUMN --map longitude=COLUMN, or --map location' : field;
    const advice = `Name its column with --map ${maps}=COLUMN, or none with --map ${field}=.`;
    const fact = `No shop got ${called}, though the file has ${suspects.join(', ')}.${remark}`;
    return [{ fact, option: 'map', advice }];
  });
}
