import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'csv-stringify/sync';
import { and, eq, gt, sql } from 'drizzle-orm';
import { BreakwaterError, badInput, quote } from '../base/errors.js';
import { categories, type Shop, shops } from '../catalog/tables.js';
import { type Database, type Db, rowsOf, withConnection } from '../db/database.js';
import type { Values } from './files/record-file.js';
import { guardFormula, readList } from './rows/cells.js';
import { EXPORT_COLUMNS, type ExportColumn, type Form } from './rows/export-columns.js';

const PAGE_ROWS = 1000;
const SLICED_PAGE_ROWS = 250;
const CATEGORY_COLUMNS: ExportColumn[] = [
  { name: 'id', form: 'text' },
  { name: 'name', form: 'text' },
  { name: 'icon', form: 'text' },
  { name: 'sort', form: 'number' },
  { name: 'importKey', form: 'text' },
  { name: 'asExported', form: 'text' },
];

export interface ExportOptions {
  format: 'csv' | 'jsonl' | 'geojson';
  source?: string | undefined;
  categories?: boolean | undefined;
  /** Excel needs a byte-order mark to read CSV as UTF-8. Many other readers choke on one. */
  bom?: boolean | undefined;
}

type Pages = AsyncIterable<Values[]>;
type Snapshot = <T>(read: (db: Db) => Promise<T>) => Promise<T>;

/**
 * Streams one snapshot of the catalogue, private attributes included. With `isSliced` each page is a
 * snapshot of its own, so that the embedded database's one connection is free between them.
 */
export async function runExport(
  database: Database,
  options: ExportOptions,
  output: Writable,
  isSliced: boolean = false,
): Promise<void> {
  if (options.categories && (options.format === 'geojson' || options.source)) {
    throw badInput('Categories have no location or source, so they are exported whole, as csv or jsonl.');
  }
  async function write(db: Db, snapshot: Snapshot): Promise<void> {
    if (options.source !== undefined) await requireSource(db, options.source);
    const pages = options.categories
      ? categoryPages(db)
      : shopPages(snapshot, options.source, isSliced ? SLICED_PAGE_ROWS : PAGE_ROWS);
    const columns = options.categories ? CATEGORY_COLUMNS : EXPORT_COLUMNS;
    const writers = {
      csv: () => csv(pages, columns, options.bom),
      jsonl: () => jsonLines(pages),
      geojson: () => geoJson(pages),
    };
    await pipeline(writers[options.format](), output, { end: false });
  }
  await withConnection(database, (db) => {
    const snapshot: Snapshot = (read) =>
      db.transaction(read, { isolationLevel: 'repeatable read', accessMode: 'read only' });
    return isSliced ? write(db, snapshot) : snapshot((tx) => write(tx, (read) => read(tx)));
  });
}

/** A misspelt source would otherwise give an empty backup. */
async function requireSource(db: Db, source: string): Promise<void> {
  const [shop] = await db.select({ id: shops.id }).from(shops).where(eq(shops.source, source)).limit(1);
  if (!shop) throw new BreakwaterError('NOT_FOUND', `No shop has the source ${quote(source)}.`);
}

/** Categories have no history, so each row says in `asExported` what it held, for an import to tell its edits by. */
async function* categoryPages(db: Db): Pages {
  yield await rowsOf(
    db,
    sql`select c.id::text, name, icon, sort, import_key as "importKey",
      json_build_array(name, icon, sort)::text as "asExported" from ${categories} c order by c.id`,
  );
}

async function* shopPages(snapshot: Snapshot, source: string | undefined, size: number): Pages {
  const inSource = source === undefined ? undefined : eq(shops.source, source);
  const names = new Map<bigint, string>();
  for (let last: bigint | undefined = 0n; last !== undefined; ) {
    const next = and(inSource, gt(shops.id, last));
    const page: Shop[] = await snapshot(async (db) => {
      const rows = await db.select().from(shops).where(next).orderBy(shops.id).limit(size);
      if (rows.some(({ categoryIds }) => categoryIds.some((id) => !names.has(id))))
        for (const { id, name } of await db.select().from(categories)) names.set(id, name);
      return rows;
    });
    yield page.map((shop) => {
      const values: Values = {
        ...shop,
        id: String(shop.id),
        categories: shop.categoryIds.map((id) => names.get(id)),
      };
      return Object.fromEntries(EXPORT_COLUMNS.map(({ name }) => [name, values[name]]));
    });
    last = page[size - 1]?.id;
  }
}

async function* csv(
  pages: Pages,
  columns: readonly ExportColumn[],
  bom: boolean | undefined,
): AsyncGenerator<string> {
  // A spreadsheet set to semicolons would otherwise start a cell, and perhaps a formula, inside a value.
  const options = { record_delimiter: '\r\n', quoted_match: /^\s|\s$|[;\t\r\n]/ };
  yield stringify([columns.map(({ name }) => name)], { ...options, bom });
  for await (const page of pages)
    yield stringify(
      page.map((row) => columns.map(({ name, form }) => cell(form, row[name]))),
      options,
    );
}

function cell(form: Form, value: unknown): unknown {
  if (value instanceof Date) return value.toISOString();
  if (typeof value === 'string') return guardFormula(value);
  // The CSV writer would leave false empty.
  if (typeof value === 'boolean') return String(value);
  if (!Array.isArray(value))
    return typeof value === 'object' && value !== null ? JSON.stringify(value) : value;
  // A list is joined for people to read, unless that would read back as another list.
  const joined = value.join(form === 'addresses' ? '|' : ';');
  const readsBack = isDeepStrictEqual(readList(joined, form === 'addresses' ? form : 'names'), value);
  return readsBack ? guardFormula(joined) : JSON.stringify(value);
}

async function* jsonLines(pages: Pages): AsyncGenerator<string> {
  for await (const page of pages) yield page.map((row) => `${JSON.stringify(row)}\n`).join('');
}

async function* geoJson(pages: Pages): AsyncGenerator<string> {
  yield '{"type":"FeatureCollection","features":[';
  let separator = '\n';
  for await (const page of pages) {
    const features = page.map(({ latitude, longitude, ...properties }) => {
      const geometry = latitude === null ? null : { type: 'Point', coordinates: [longitude, latitude] };
      return JSON.stringify({ type: 'Feature', id: properties.id, geometry, properties });
    });
    if (features.length > 0) yield separator + features.join(',\n');
    separator = ',\n';
  }
  yield '\n]}\n';
}
