import { parse } from 'node:path';
import { z } from 'zod';
import { badInput } from '../base/errors.js';
import { check, shopFields } from '../catalog/validation.js';
import { type FileOptions, openRecordFile } from './files/open.js';
import type { RecordFile, Values } from './files/record-file.js';
import { type DecimalMark, decimalMarkOf } from './rows/cells.js';
import { type Field, plainName } from './rows/column-names.js';
import { exportRowReader } from './rows/export-row.js';
import { chooseMapping, headerScore, type Mapping, parseOverrides } from './rows/mapping.js';
import { valueAt } from './rows/record-reader.js';
import { type Rejection, readShopRow, type ShopRow } from './rows/shop-row.js';
import type { AttributeScope } from './store/merge.js';

const SAMPLED_RECORDS = 1000;

export interface ImportOptions extends FileOptions {
  source?: string | undefined;
  /** Each is `field=column`. */
  map?: string[] | undefined;
  dryRun?: boolean | undefined;
  prune?: boolean | undefined;
  force?: boolean | undefined;
  keepIds?: boolean | undefined;
}

/** How a file will be read. Making one needs no database. */
export interface ImportPlan {
  readonly options: ImportOptions;
  readonly file: RecordFile;
  readonly mapping: Mapping;
  /** Undefined for an export whose rows name their own. */
  readonly source: string | undefined;
  readonly speaksFor: AttributeScope;
  readRow(values: Values): ShopRow | Rejection;
}

export async function planImport(path: string, options: ImportOptions): Promise<ImportPlan> {
  if (options.prune && !options.source)
    throw badInput('--prune needs --source, to say whose shops may be deleted.');
  check(z.object({ '--source': shopFields.source.regex(/\S/, 'must not be blank').optional() }), {
    '--source': options.source,
  });
  const overrides = parseOverrides(options.map ?? []);
  const file = await openRecordFile(path, options, headerScore(overrides));
  const mapping = chooseMapping(file.columns, overrides);
  const keepIds = options.keepIds ?? false;

  if (mapping.layout === 'categories' && options.prune)
    throw badInput('--prune deletes shops, and this is a file of categories.');
  if (mapping.layout === 'export') {
    const readRow = exportRowReader(file.columns, { guarded: file.isTable, source: options.source, keepIds });
    return { options, file, mapping, source: options.source, speaksFor: () => true, readRow };
  }
  const source = options.source ?? sourceNamedAfter(path);
  const context = { mapping, source, keepIds, decimalMark: await usualDecimalMark(file, mapping) };
  const columns = new Set(file.columns.map(([name = '']) => plainName(name)));
  return {
    options,
    file,
    mapping,
    source,
    speaksFor: (key) => columns.has(plainName(key)),
    readRow: (values) => readShopRow(values, context),
  };
}

/**
 * Next week's file should match this week's, so dates and "(2)" are left out. One name for all
 * files would let two unrelated ones overwrite each other's id 1.
 */
function sourceNamedAfter(path: string): string {
  const { name } = parse(path);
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
async function usualDecimalMark(file: RecordFile, { fields }: Mapping): Promise<DecimalMark | undefined> {
  const sample: Values[] = [];
  for await (const record of file.records()) {
    if ('values' in record && sample.push(record.values) >= SAMPLED_RECORDS) break;
  }
  const marksIn = (...names: Field[]): DecimalMark[] => {
    const paths = names.flatMap((name) => fields.get(name) ?? []);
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
