import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'csv-stringify/sync';
import { and, eq, gt, sql } from 'drizzle-orm';
import { BreakwaterError, badInput, quote } from '../base/errors.js';
import { categories, type Shop, shops } from '../catalog/tables.js';
import { type Database, type Db, rowsOf, withConnection } from '../db/database.js';
import { isObject, type Values } from './files/record-file.js';
import { guardFormula, readList } from './rows/cells.js';
import { EXPORT_COLUMNS } from './rows/export-row.js';

const PAGE_ROWS = 1000;
const SLICED_PAGE_ROWS = 250;
const CATEGORY_COLUMNS = ['id', 'name', 'icon', 'sort', 'importKey', 'asExported'];
const SHOP_COLUMNS = EXPORT_COLUMNS.map(({ name }) => name);
const OF_ADDRESSES = EXPORT_COLUMNS.flatMap(({ name, cell }) => (cell === 'addresses' ? name : []));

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
 * Streams one snapshot of the catalogue, private attributes included. On the embedded database each page is a
 * snapshot of its own, so that its one connection is free between them.
 */
export async function runExport(database: Database, options: ExportOptions, output: Writable): Promise<void> {
  const { format, source, categories: isOfCategories } = options;
  if (isOfCategories && (format === 'geojson' || source))
    throw badInput('Categories have no location or source, so they are exported whole, as csv or jsonl.');
  async function write(db: Db, snapshot: Snapshot): Promise<void> {
    const size = database.embedded ? SLICED_PAGE_ROWS : PAGE_ROWS;
    // A misspelt source would otherwise give an empty backup.
    const first =
      source === undefined || (await db.select().from(shops).where(eq(shops.source, source)).limit(1))[0];
    if (!first) throw new BreakwaterError('NOT_FOUND', `No shop has the source ${quote(String(source))}.`);
    const pages = isOfCategories ? categoryPages(db) : shopPages(snapshot, source, size);
    await pipeline({ csv, jsonl, geojson }[format](pages, options), output, { end: false });
  }
  await withConnection(database, (db) => {
    const snapshot: Snapshot = (read) =>
      db.transaction(read, { isolationLevel: 'repeatable read', accessMode: 'read only' });
    return database.embedded ? write(db, snapshot) : snapshot((tx) => write(tx, (read) => read(tx)));
  });
}

/** Categories have no versions, so each row says in `asExported` what it held, for an import to tell its edits by. */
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
      const categories = shop.categoryIds.map((id) => names.get(id));
      const values: Values = { ...shop, id: String(shop.id), categories };
      return Object.fromEntries(SHOP_COLUMNS.map((name) => [name, values[name]]));
    });
    last = page[size - 1]?.id;
  }
}

async function* csv(pages: Pages, { categories, bom }: ExportOptions): AsyncGenerator<string> {
  const columns = categories ? CATEGORY_COLUMNS : SHOP_COLUMNS;
  // A spreadsheet set to semicolons would otherwise start a cell, and perhaps a formula, inside a value.
  const options = { record_delimiter: '\r\n', quoted_match: /^\s|\s$|[;\t\r\n]/ };
  const cellsOf = (row: Values): unknown[] => columns.map((name) => cellOf(name, row[name]));
  yield stringify([columns], { ...options, bom });
  for await (const page of pages) yield stringify(page.map(cellsOf), options);
}

function cellOf(column: string, value: unknown): unknown {
  if (value instanceof Date) return value.toISOString();
  if (typeof value === 'string') return guardFormula(value);
  // The CSV writer would leave false empty.
  if (!Array.isArray(value)) return isObject(value) ? JSON.stringify(value) : String(value ?? '');
  // A list is joined for people to read, unless that would read back as another list.
  const kind = OF_ADDRESSES.includes(column) ? 'addresses' : 'names';
  const joined = value.join(kind === 'addresses' ? '|' : ';');
  return isDeepStrictEqual(readList(joined, kind), value) ? guardFormula(joined) : JSON.stringify(value);
}

async function* jsonl(pages: Pages): AsyncGenerator<string> {
  for await (const page of pages) yield page.map((row) => `${JSON.stringify(row)}\n`).join('');
}

async function* geojson(pages: Pages): AsyncGenerator<string> {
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
