import { isDeepStrictEqual } from 'node:util';
import { sql } from 'drizzle-orm';
import { quote } from '../../base/errors.js';
import type { OnProgress, Values } from '../files/record-file.js';
import type { ImportPlan } from '../plan.js';
import type { Report } from '../report.js';
import { hasValue, Rejection } from '../rows/shop-row.js';
import type { CategoryStore } from '../store/category-store.js';
import { type ShopRecord, toColumns } from '../store/shop-rows.js';
import { chunks } from '../store/sql.js';
import type { Found, StoredShops } from '../store/stored-shops.js';
import { likeness, type Pass, passesFor } from './passes.js';
import { Spool } from './spool.js';

/** Of about 64 KB each. Large records make a smaller batch. */
const BATCH_PIECES = 32;
const NOT_FOUND: Found = { id: null, values: [] };
const DELETED_SHOPS = sql`breakwater.deleted_shops`;

type AddNew = (records: ShopRecord[]) => Promise<void>;

/** How many shops the file's sources have, those that it lacks, and those with no position. */
export type SourceShops = { stored: number; missing: string[]; unplaced: string[] };

/** Pairs a file's records with their shops, and writes nothing. Records are known by their lines. */
export class Matching {
  /** The records that are not known to equal their shops. */
  readonly pending = new Spool();
  /** Of those, the ones that have no shop, and the shops of the others. */
  readonly unmatched = new Set<number>();
  readonly shopOf = new Map<number, string>();
  /** How many records have a shop or will get one, and by column how many of them have a value. */
  count = 0;
  readonly filled: Record<string, number> = {};
  lastLine = 0;
  /** Rejected records whose shop is unknown, and may therefore look missing. */
  unidentified = 0;

  /** The first line with each shop, or else with each id or likeness. */
  private readonly firstLines = new Map<string, number>();
  /** The shops of rejected records, which are not missing. */
  private readonly spared = new Set<string>();
  private readonly origins = new Map<number, string>();
  private readonly sources: Set<string | null>;
  /** An export's rows without an id. They wait, since the row that one was copied from may come later. */
  private readonly added: [ShopRecord, Found][] = [];
  private columns: string[] = [];
  private isNewSource = false;
  private addNew: AddNew | undefined;

  constructor(
    readonly plan: ImportPlan,
    readonly stored: StoredShops,
    readonly report: Report,
    readonly batchSize: number,
  ) {
    this.sources = new Set(plan.source === undefined ? [] : [plan.source]);
  }

  /** With `addNew`, a source that never had a shop keeps no record. Each batch goes there, and `finish` has nothing to do. */
  async read(categories: CategoryStore, onProgress: OnProgress, addNew?: AddNew): Promise<void> {
    const { plan, report, stored } = this;
    this.isNewSource = plan.kind === 'feed' && !(await stored.hasSource());
    if (this.isNewSource && !(await stored.hasSource(DELETED_SHOPS))) this.addNew = addNew;
    const rejected: ShopRecord[] = [];
    let [batch, pieces, matched] = [[] as ShopRecord[], 0, Promise.resolve()];

    for await (const records of plan.file.records(onProgress)) {
      for (const record of records) {
        const { line } = record;
        const row = 'problem' in record ? new Rejection(record.problem) : plan.readRow(record.values);
        this.lastLine = line;
        if (row instanceof Rejection) {
          report.note('rejected', line, row.reason);
          if (row.externalId && plan.source)
            rejected.push({ line, source: plan.source, external_id: row.externalId, fields: {} });
          // In an export, a spreadsheet may have respelt that id.
          if (!row.externalId || plan.kind === 'export') this.unidentified++;
          continue;
        }
        for (const misfit of row.misfits) report.note('misfit', line, misfit);
        const fields = toColumns(row.fields);
        if (row.categories) fields.category_ids = categories.idsOf(row.categories);
        const identity = row.identity && toColumns(row.identity);
        batch.push({ line, source: row.source, external_id: row.externalId, fields, identity });
      }
      if (batch.length < this.batchSize && ++pieces < BATCH_PIECES) continue;
      // Postgres looks one batch up while the next is read. Its failure surfaces at the next await of it.
      await matched;
      matched = this.add(batch);
      // One that writes must not outlast a refusal of the file, or it would run after the rollback.
      if (this.addNew) await matched;
      else matched.catch(() => {});
      [batch, pieces] = [[], 0];
    }
    await matched;
    await this.add(batch);
    for (const records of chunks(rejected, this.batchSize))
      for (const { id } of await stored.find(records, [])) if (id) this.spared.add(id);
  }

  /** Matches the next records by their ids. Those that equal their shops are only counted. */
  private async add(records: ShopRecord[]): Promise<void> {
    if (this.count === 0) this.columns = Object.keys(records[0]?.fields ?? {});
    const found = this.isNewSource
      ? records.map(() => NOT_FOUND)
      : await this.stored.find(records, this.columns);
    const pending = records.filter((record, index) => {
      const shop = found[index] as Found;
      return record.identity?.id === null ? !this.added.push([record, shop]) : this.isPending(record, shop);
    });
    if (!this.addNew) return this.pending.add(pending);
    this.unmatched.clear();
    if (pending.length > 0) await this.addNew(pending);
  }

  /** A copy is a shop of its own, and so gives up the source's id that it was copied with. */
  private addCopies(): void {
    const records = this.added.filter(([record, found]) => {
      const isCopy = record.external_id && (found.isOriginal || this.firstLines.has(keyOf(record, found)));
      if (isCopy) [record.source, record.external_id, found.id] = [this.plan.source ?? null, null, null];
      record.identity = {};
      return this.isPending(record, found);
    });
    for (const some of chunks(records, this.batchSize)) this.pending.add(some.map(([record]) => record));
  }

  private isPending(record: ShopRecord, found: Found): boolean {
    const [{ line, source, external_id, fields }, { id, values, origin }] = [record, found];
    const key = keyOf(record, found);
    const first = this.firstLines.get(key);
    const { unit } = this.plan.file;
    if (first === undefined) this.firstLines.set(key, line);
    else if (!external_id)
      this.report.note('twin', line, `it has no id, and the name and location of ${unit} ${first}`);
    else {
      this.report.note('rejected', line, `it repeats the id ${quote(external_id)} of ${unit} ${first}`);
      return false;
    }
    this.sources.add(source);
    this.tally(record, 1);
    if (id && isSame(fields, this.columns, values)) return false;
    if (id) this.shopOf.set(line, id);
    else this.unmatched.add(line);
    if (!id && origin) this.origins.set(line, origin);
    return true;
  }

  tally({ external_id, fields }: ShopRecord, step: 1 | -1): void {
    const { filled } = this;
    this.count += step;
    if (external_id) filled.external_id = (filled.external_id ?? 0) + step;
    for (const column in fields) if (hasValue(fields[column])) filled[column] = (filled[column] ?? 0) + step;
  }

  /** Finds shops for the records whose id found none. */
  async finish(): Promise<SourceShops> {
    const { plan, stored } = this;
    if (this.addNew) return { stored: 0, missing: [], unplaced: [] };
    this.addCopies();
    const sources = [...this.sources];
    // An export finds its shops whatever was edited in their rows, or in them.
    for (const [line, id] of this.origins) if (id > '0') this.claim(line, id);
    if (this.unmatched.size > 0) {
      // An earlier import may have left the ids in the attributes.
      const idKeys = plan.mapping.fields.get('externalId')?.flatMap((paths) => paths.map(([key]) => key));
      const lacksId = idKeys && sql`external_id is null or attributes ?| ${sql.param(idKeys)}::text[]`;
      const deleted = await stored.idsIn(sources, undefined, DELETED_SHOPS);
      const candidates = [...(await stored.idsIn(sources, lacksId)), ...deleted.map((id) => `-${id}`)];
      candidates.sort((a, b) => Math.abs(Number(a)) - Math.abs(Number(b)));
      for (const pass of passesFor(plan)) await this.pairOff(pass, candidates);
    }
    if (!plan.options.keepIds) for (const [line, id] of this.origins) this.claim(line, id);
    const all = await stored.idsIn(sources);
    const unplaced = all.length > 0 ? await stored.idsIn(sources, sql`latitude is null`) : [];
    return { unplaced, stored: all.length, missing: all.filter((id) => this.isFree(id)) };
  }

  /** Lookalikes pair off in order. */
  private async pairOff({ key, versions }: Pass, candidates: string[]): Promise<void> {
    if (!candidates.some((id) => this.isFree(id))) return;
    const linesByKey = new Map<string | undefined, number[]>();
    for await (const records of this.pending.batches(this.unmatched, this.batchSize)) {
      for (const { line, source, external_id, fields } of records) {
        const known = key({ ...fields, source, external_id });
        if (known && !linesByKey.get(known)?.push(line)) linesByKey.set(known, [line]);
      }
    }
    for (const lines of linesByKey.values()) lines.reverse();

    for (const version of linesByKey.size > 0 ? versions : []) {
      const free = this.unmatched.size > 0 ? candidates.filter((id) => this.isFree(id)) : [];
      for (const ids of chunks(free, this.batchSize)) {
        for (const shop of await this.stored.traitsOf(ids)) {
          const seen = version(shop);
          const line = seen && linesByKey.get(key(seen))?.pop();
          if (line) this.claim(line, shop.id as string);
        }
      }
    }
  }

  private isFree(id: string): boolean {
    return !this.firstLines.has(id) && !this.spared.has(id);
  }

  private claim(line: number, id: string): void {
    if (!this.isFree(id) || !this.unmatched.delete(line)) return;
    this.firstLines.set(id, line);
    this.shopOf.set(line, id);
  }
}

function keyOf({ source, external_id, fields }: ShopRecord, { id, origin }: Found): string {
  if (id || !external_id) return id ?? String(likeness({ ...fields, source }));
  // A feed has one source, and a million short keys take less room.
  return origin === undefined ? `#${external_id}` : `#${origin}\0${source}\0${external_id}`;
}

function isSame(fields: Values, columns: string[], values: unknown[]): boolean {
  const isEqual = (column: string, index: number): boolean =>
    fields[column] === values[index] || isDeepStrictEqual(fields[column], values[index]);
  return Object.keys(fields).length === columns.length && columns.every(isEqual);
}
