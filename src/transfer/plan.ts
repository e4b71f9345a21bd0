import { basename } from 'node:path';
import { z } from 'zod';
import { quote } from '../base/errors.js';
import { check, shopFields } from '../catalog/validation.js';
import { type Database, withConnection } from '../db/database.js';
import { openRecordFile } from './files/open.js';
import type { FileOptions, RecordFile, Values } from './files/record-file.js';
import { type Field, plainName } from './mapping/column-names.js';
import { chooseOrder, withAxesChecked } from './mapping/coordinate-order.js';
import { valuesOf } from './mapping/evidence.js';
import { Mapper, type Mapping } from './mapping/mapping.js';
import { OptionError, type Remark } from './report.js';
import { type DecimalMark, decimalMarkOf } from './rows/cells.js';
import { exportRowReader } from './rows/export-row.js';
import { type RowReader, shopRowReader } from './rows/shop-row.js';
import { lastReading, sourceNamedAfter } from './sources.js';
import type { AttributeScope } from './store/merge.js';
import type { Reading } from './summary-types.js';

const SAMPLED_RECORDS = 1000;
/** Of about 64 KB each. Large records make a smaller sample. */
const SAMPLED_PIECES = 200;

export interface ImportOptions extends Omit<Reading, 'guesses'>, Pick<FileOptions, 'maxExpandedBytes'> {
  /** What the file is called, where its path does not say. */
  name?: string | undefined;
  source?: string | undefined;
  /** Reads the file as if its source remembered nothing. */
  forget?: boolean | undefined;
  dryRun?: boolean | undefined;
  prune?: boolean | undefined;
  force?: boolean | undefined;
  keepIds?: boolean | undefined;
  /** Adds again the shops that were deleted through the API. */
  restore?: boolean | undefined;
  /** Refuses a source that has shops. */
  newSource?: boolean | undefined;
  /** Those of a dry run's report. The import refuses to delete any other set of shops. */
  deletions?: string | undefined;
}

/** How a file will be read. */
export interface ImportPlan {
  readonly options: ImportOptions;
  readonly fileName: string;
  readonly file: RecordFile;
  /** A `feed` is someone else's file of shops. An `export` is Breakwater's own. */
  readonly kind: 'feed' | 'export' | 'categories';
  readonly mapping: Mapping;
  /** The first records. */
  readonly sample: readonly Values[];
  /** Undefined for an export whose rows name their own. */
  readonly source: string | undefined;
  /** What the file leaves in doubt. */
  readonly warnings: readonly Remark[];
  /** What was taken from the source's last import, and what its next one is to take. */
  readonly remembered: Reading;
  readonly reading: Reading;
  readonly speaksFor: AttributeScope;
  readonly readRow: RowReader;
}

/** With a database, the file is read as its source's last one was, except where the options say otherwise. */
export async function planImport(path: string, options: ImportOptions, from?: Database): Promise<ImportPlan> {
  if (options.prune && !options.source) {
    const fact = 'Only a source that is named can have its missing shops deleted.';
    throw new OptionError({ fact, option: 'source', advice: 'So --prune needs --source.' });
  }
  check(z.object({ source: shopFields.source.regex(/\S/, 'must not be blank').optional() }), options);
  const fileName = options.name ?? basename(path);
  const source = options.source ?? sourceNamedAfter(fileName);
  const last = from && !options.forget ? await withConnection(from, (db) => lastReading(db, source)) : {};
  const mapper = new Mapper(options.map, last);
  const file = await openRecordFile(path, { ...options, last, judge: mapper.judge });
  const sample = await firstRecords(file);
  const guessed = mapper.choose(file.columns, sample);
  const coordinates = options.coordinates ?? last.coordinates;
  const mapping = guessed.overrides.has('latitude') ? guessed : withAxesChecked(guessed, sample, coordinates);
  const { name } = mapping.layout;
  const kind = name === 'export' || name === 'categories' ? name : 'feed';
  if (kind === 'categories' && options.prune) {
    const fact = 'A file of categories cannot delete shops.';
    throw new OptionError({ fact, option: 'prune', advice: 'Leave out --prune.' });
  }
  const columns = new Set(file.columns.map(([key = '']) => plainName(key)));
  const speaksFor: AttributeScope = (key) =>
    (kind === 'export' && columns.has('attributes')) || columns.has(plainName(key));
  const known = { options, fileName, file, kind, mapping, sample, speaksFor } as const;
  if (kind === 'export') {
    const readRow = exportRowReader(file, options);
    return { ...known, source: options.source, warnings: [], remembered: {}, reading: {}, readRow };
  }

  const { order, doubt } = coordinates ? { order: coordinates } : await chooseOrder(file, mapping);
  const warnings = doubt ? [doubt] : [];
  for (const [field, column] of kind === 'feed' ? mapper.earlier : []) {
    const fact = `This source's ${field} came from the column ${quote(column)}, which the file does not have.`;
    const advice = `Name another with --map ${field}=COLUMN, or start afresh with --forget.`;
    if (!mapping.overrides.has(field)) warnings.push({ fact, option: 'map', advice });
  }
  const { encoding = last.encoding, sheet = last.sheet, list = last.list, keepIds = false } = options;
  const map = [...mapper.earlier, ...mapper.given].map((pair) => pair.join('='));
  const { guesses: _, ...remembered } = { ...last, map: map.slice(0, mapper.earlier.size) };
  const reading = { encoding, sheet, list, coordinates, map, guesses: mapping.guesses };
  const decimalMark = usualDecimalMark(sample, mapping);
  const readRow = shopRowReader({ mapping, source, keepIds, order, decimalMark });
  return { ...known, source, warnings, remembered, reading, readRow };
}

async function firstRecords(file: RecordFile): Promise<Values[]> {
  const sample: Values[] = [];
  let pieces = 0;
  for await (const records of file.records()) {
    for (const record of records) if ('values' in record) sample.push(record.values);
    if (sample.length >= SAMPLED_RECORDS || (sample.length > 0 && ++pieces >= SAMPLED_PIECES)) break;
  }
  return sample.slice(0, SAMPLED_RECORDS);
}

/** The mark that the first records agree on. Prices speak first, since coordinates often come from elsewhere. */
function usualDecimalMark(sample: readonly Values[], { fields }: Mapping): DecimalMark | undefined {
  const marksIn = (...names: Field[]): DecimalMark[] => {
    const paths = names.flatMap((name) => fields.get(name)?.flat() ?? []);
    const cells = paths.flatMap((path) => valuesOf(path, sample)).filter((cell) => typeof cell === 'string');
    const marks = cells.map((cell) => decimalMarkOf(cell.replace(/\p{Sc}/gu, '')));
    return [...new Set(marks)].filter((mark) => mark !== undefined);
  };
  const inPrices = marksIn('avgPrice');
  const marks = inPrices.length > 0 ? inPrices : marksIn('rating', 'latitude', 'longitude');
  return marks.length === 1 ? marks[0] : undefined;
}
