import { basename, parse } from 'node:path';
import { z } from 'zod';
import { check, shopFields } from '../catalog/validation.js';
import { type FileOptions, openRecordFile } from './files/open.js';
import { type RecordFile, type Values, valueAt } from './files/record-file.js';
import { type Field, plainName } from './mapping/column-names.js';
import { chooseOrder, withAxesChecked } from './mapping/coordinate-order.js';
import { chooseMapping, judgeWith, type Mapping, parseOverrides } from './mapping/mapping.js';
import { OptionError, type Remark } from './remarks.js';
import { type DecimalMark, decimalMarkOf } from './rows/cells.js';
import { exportRowReader } from './rows/export-row.js';
import type { Order } from './rows/position.js';
import { type RowReader, shopRowReader } from './rows/shop-row.js';
import type { AttributeScope } from './store/merge.js';

const SAMPLED_RECORDS = 1000;
/** Of about 64 KB each. Large records make a smaller sample. */
const SAMPLED_PIECES = 200;

export interface ImportOptions extends FileOptions {
  /** What the file is called, where its path does not say. */
  name?: string | undefined;
  source?: string | undefined;
  /** Each is `field=column`. */
  map?: string[] | undefined;
  /** The order of two bare numbers that give a location. */
  coordinates?: Order | undefined;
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

/** How a file will be read. Making one needs no database. */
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
  readonly speaksFor: AttributeScope;
  readonly readRow: RowReader;
}

export async function planImport(path: string, options: ImportOptions): Promise<ImportPlan> {
  if (options.prune && !options.source) {
    const fact = 'Only a source that is named can have its missing shops deleted.';
    throw new OptionError({ fact, option: 'source', advice: 'So --prune needs --source.' });
  }
  check(z.object({ source: shopFields.source.regex(/\S/, 'must not be blank').optional() }), {
    source: options.source,
  });
  const overrides = parseOverrides(options.map ?? []);
  const file = await openRecordFile(path, options, judgeWith(overrides));
  const sample = await firstRecords(file);
  const guessed = chooseMapping(file.columns, sample, overrides);
  const mapping = overrides.has('latitude') ? guessed : withAxesChecked(guessed, sample, options.coordinates);
  const { name } = mapping.layout;
  const kind = name === 'export' || name === 'categories' ? name : 'feed';
  const keepIds = options.keepIds ?? false;
  const fileName = options.name ?? basename(path);
  const known = { options, fileName, file, kind, mapping, sample } as const;

  if (kind === 'categories' && options.prune)
    throw new OptionError({
      fact: 'A file of categories cannot delete shops.',
      option: 'prune',
      advice: 'Leave out --prune.',
    });
  const columns = new Set(file.columns.map(([key = '']) => plainName(key)));
  const speaksFor: AttributeScope = (key) =>
    (kind === 'export' && columns.has('attributes')) || columns.has(plainName(key));
  if (kind === 'export') {
    const readRow = exportRowReader(file.columns, { guarded: file.isTable, source: options.source, keepIds });
    return { ...known, source: options.source, warnings: [], speaksFor, readRow };
  }
  const source = options.source ?? sourceNamedAfter(fileName);
  const { order, doubt } = options.coordinates
    ? { order: options.coordinates }
    : await chooseOrder(file, mapping);
  return {
    ...known,
    source,
    warnings: doubt ? [doubt] : [],
    speaksFor,
    readRow: shopRowReader({
      mapping,
      source,
      keepIds,
      order,
      decimalMark: usualDecimalMark(sample, mapping),
    }),
  };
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

/**
 * Next week's file should match this week's, so dates and "(2)" are left out. One name for all
 * files would let two unrelated ones overwrite each other's id 1.
 */
function sourceNamedAfter(fileName: string): string {
  const { name } = parse(fileName.replace(/(\.\w+)\.(gz|zip)$/i, '$1'));
  const dates =
    /[-_. ]*(?<!\d)((19|20)\d\d[-_.]?[01]\d([-_.]?[0-3]\d)?|\d\d?[-_.]\d\d?[-_.](19|20)\d\d)([-_T ]\d\d[-_.:]?\d\d([-_.:]?\d\d)?)?(?!\d)/g;
  return (
    name
      .replace(dates, '')
      .replace(/ ?\(\d+\)$/, '')
      .replace(/^[-_. ]+/, '')
      .toLowerCase()
      .slice(0, 200) || 'import'
  );
}

/** The mark that the first records agree on. Prices speak first, since coordinates often come from elsewhere. */
function usualDecimalMark(sample: readonly Values[], { fields }: Mapping): DecimalMark | undefined {
  const marksIn = (...names: Field[]): DecimalMark[] => {
    const paths = names.flatMap((name) => fields.get(name)?.flat() ?? []);
    const cells = sample.flatMap((values) => paths.map((path) => valueAt(values, path)));
    const marks = cells.map((cell) =>
      typeof cell === 'string' ? decimalMarkOf(cell.replace(/\p{Sc}/gu, '')) : undefined,
    );
    return [...new Set(marks)].filter((mark) => mark !== undefined);
  };
  const inPrices = marksIn('avgPrice');
  const marks = inPrices.length > 0 ? inPrices : marksIn('rating', 'latitude', 'longitude');
  return marks.length === 1 ? marks[0] : undefined;
}
