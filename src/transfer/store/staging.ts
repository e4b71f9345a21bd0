import { getTableColumns, type SQL, sql } from 'drizzle-orm';
import { SHOP_FIELDS, type ShopFieldName } from '../../catalog/shop-fields.js';
import { shops } from '../../catalog/tables.js';
import { type Db, rowsOf } from '../../db/database.js';
import type { Values } from '../files/record-file.js';
import { fetchPages } from './sql.js';
import { SLICE_ROWS, type Slice, type SlicedQuery, type Steps } from './steps.js';

/** In characters of JSON. The driver needs a few turns of the event loop to send one, however small. */
const BATCH_LENGTH = 2 * 2 ** 20;
const SLICED_BATCH_LENGTH = 2 ** 17;

const COLUMNS = getTableColumns(shops);
const COLUMN_NAMES = new Map(Object.entries(COLUMNS).map(([property, { name }]) => [property, name]));
export const DATA_COLUMNS = (Object.keys(SHOP_FIELDS) as ShopFieldName[]).map((field) => COLUMNS[field].name);
export const OWN_COLUMNS = ['id', 'version', 'created_at', 'updated_at'];

/** Renames a shop's properties to the table's columns. */
export function toColumns(properties: Values): Values {
  const columns: Values = {};
  for (const property in properties) columns[COLUMN_NAMES.get(property) as string] = properties[property];
  return columns;
}

/** A list, because the names of a million of these would be a good part of the traffic. */
export type StagedRow = [
  line: number,
  source: string | null,
  externalId: string | null,
  /** A bit for each field that has a value. Null for a rejected record, which only shows that its shop is not missing. */
  filled: number | null,
  /** Keyed by column. */
  fields?: Values,
  identity?: Values,
];

/** A record beside the shop it matched, if any. Both are JSON text, so that long ids stay exact. */
export interface PendingRow {
  line: number;
  source: string | null;
  external_id: string | null;
  fields: string;
  shop: string;
  /** The id, version and times that an export gave the record, as far as they can still be read. */
  identity: string | null;
}

export type Sources = readonly (string | null)[];

/** Records that have no shop, and so will get one. */
export const IS_NEW = sql`r.shop_id is null and r.fields is not null`;

/** Whether the record `r` was exported from this shop. The time of creation shows that an id is of this catalogue. */
export function isExported(shop: string, withinSource: boolean): SQL {
  return sql.raw(`${shop}.id = (r.identity ->> 'id')::bigint and ${shop}.created_at = (r.identity ->> 'created_at')::timestamptz
    ${withinSource ? `and ${shop}.source = r.source` : ''}`);
}

/**
 * The file's records in a temporary table, where matching them is a few joins however large the file is.
 * A record that equals its shop keeps no `fields`, so an unchanged file is compared once and stored small.
 */
export class Staging {
  private batch = '';
  private sending: Promise<void> = Promise.resolve();

  private readonly db: Db;
  /** A condition on the shops that are called `s`. */
  private readonly isThere: SQL;

  private constructor(
    readonly steps: Steps,
    /** These shops count as deleted, though a dry run has left them. */
    readonly goneIds: bigint[],
    readonly isExport: boolean,
  ) {
    this.db = steps.db;
    this.isThere = sql.raw(goneIds.length > 0 ? `s.id not in (${goneIds.join()})` : 'true');
  }

  static async create(steps: Steps, goneIds: bigint[], isExport: boolean): Promise<Staging> {
    const { db } = steps;
    await steps.createTable('import_rows', {
      columns: sql`line int, filled int, shop_id bigint, source text, external_id text, fields jsonb, identity jsonb`,
    });
    await db.execute(sql`create index on import_rows (line) where fields is not null`);
    // A slice looks up a few rows, where one statement would go through them all.
    for (const column of steps.isSliced ? ['line', 'shop_id'] : [])
      await db.execute(sql.raw(`create index on import_rows (${column}) where ${column} is not null`));
    // The planner needs to know only how many are null.
    await db.execute(sql`alter table import_rows alter fields set statistics 1`);
    return new Staging(steps, goneIds, isExport);
  }

  /** A condition on the shops that are called `s`. */
  inSources(sources: Sources): SQL {
    const named = sql`s.source = any(${sql.param(sources.filter((source) => source !== null))}::text[])`;
    return sql`${this.isThere} and ${sources.includes(null) ? sql`(${named} or s.source is null)` : named}`;
  }

  async hasShopsOf(source: string): Promise<boolean> {
    return (
      (await this.db.$count(sql`(select from ${shops} s where ${this.inSources([source])} limit 1) found`)) >
      0
    );
  }

  /** Divides the records that have `fields` and meet the condition. They are called `r`. */
  slices(condition: SQL, size: number, unslicedSize?: number): AsyncGenerator<Slice> {
    const rows = sql`import_rows r where r.fields is not null and ${condition}`;
    return this.steps.slices(sql`r.line`, rows, size, unslicedSize);
  }

  /** Postgres takes in one batch while the caller reads on. */
  async add(rows: StagedRow[]): Promise<void> {
    if (rows.length > 0) this.batch += `${this.batch && ','}${JSON.stringify(rows).slice(1, -1)}`;
    if (this.batch.length < (this.steps.isSliced ? SLICED_BATCH_LENGTH : BATCH_LENGTH)) return;
    await this.sending;
    this.sending = this.send();
    // Its failure surfaces at the next await of it.
    this.sending.catch(() => {});
  }

  async flush(): Promise<void> {
    await this.sending;
    await this.send();
  }

  /** Matches by id as it goes. The limit keeps each lookup an index scan, whatever the statistics say. */
  private async send(): Promise<void> {
    const rows = `[${this.batch}]`;
    this.batch = '';
    // A spreadsheet makes 7 of 007, which may be another shop's.
    const isNoOthers = sql`and not exists (select from ${shops} own where own.id = (r -> 5 ->> 'id')::bigint and own.id <> s.id
      and own.created_at = (r -> 5 ->> 'created_at')::timestamptz and own.source is not distinct from s.source)`;
    await this.db.execute(sql`insert into import_rows
      select (r -> 0)::int, (r ->> 3)::int, found.id, r ->> 1, r ->> 2,
        case when found.is_same is not true then r -> 4 end, r -> 5
      from jsonb_array_elements(${rows}::text::jsonb) r left join lateral (
        select s.id, jsonb_populate_record(s, r -> 4) *= s as is_same from ${shops} s
        where s.external_id = r ->> 2 and coalesce(s.source, '') = coalesce(r ->> 1, '') and ${this.isThere}
          ${isNoOthers.if(this.isExport)} limit 1
      ) found on true`);
  }

  analyze(): Promise<unknown> {
    return this.steps.analyze(sql`import_rows (line, shop_id, source, external_id, fields)`);
  }

  /** Takes out each record whose id an earlier one has, and lists them. Sorting by the shop first is only quicker. */
  async *removeRepeats(): AsyncGenerator<{ line: number; first: number; id: string }> {
    const rows = sql`import_rows where external_id is not null and filled is not null`;
    const records: SlicedQuery = {
      slices: this.steps.slices(sql`line`, rows, SLICE_ROWS.compared),
      select: (slice) =>
        sql`select line, shop_id, source, external_id collate "C" as key from ${rows} and ${slice}`,
    };
    await this.steps.createTable('import_repeats', { columns: sql`line int, first int, id text` });
    for await (const [some] of this.steps.byKey(records)) {
      await this.db.execute(sql`insert into import_repeats select line, first, key from (
          select line, key, min(line) over (partition by shop_id, key, source collate "C") as first from ${some} keyed
        ) ranked where line > first`);
    }
    await this.steps.analyze(sql`import_repeats (line)`);
    await this.db.execute(sql`delete from import_rows where line in (select line from import_repeats)`);
    yield* this.steps.fetchAll(sql`select * from import_repeats order by line`);
  }

  /** The records that will have a shop, grouped by which fields they fill and by whether the shop is new. */
  tally(): Promise<{ filled: number; is_new: boolean; count: number }[]> {
    return rowsOf(
      this.db,
      sql`select filled, shop_id is null as is_new, count(*)::int from import_rows where filled is not null group by 1, 2`,
    );
  }

  /** Notes the shops of these sources that no record matched, and counts them. */
  async findMissing(sources: Sources): Promise<{ missing: number; matched: number }> {
    await this.steps.createTable('import_missing', {
      query: sql`select id from ${shops} s where ${this.inSources(sources)} and not exists (select from import_rows where shop_id = s.id)`,
    });
    return {
      missing: await this.db.$count(sql`import_missing`),
      matched: await this.db.$count(sql`import_rows`, sql`shop_id is not null`),
    };
  }

  async hashOfMissing(): Promise<string | undefined> {
    const [row] = await rowsOf<{ sum: string }>(
      this.db,
      sql`select sum(hashtextextended(id::text, 0))::text from import_missing`,
    );
    return row?.sum;
  }

  /** The ids that new shops have from `CategoryStore.propose`, in the order in which it gave them. */
  async proposedCategories(): Promise<string[]> {
    const rows = await rowsOf<{ id: string }>(
      this.db,
      sql`select id from import_rows r, jsonb_array_elements_text(fields -> 'category_ids') id
        where ${IS_NEW} and id::bigint < 0 group by id order by id::bigint desc`,
    );
    return rows.map(({ id }) => id);
  }

  /** The other source that has the most of the file's ids. */
  async likeliestSource(): Promise<{ source: string; count: number } | undefined> {
    const [found] = await rowsOf<{ source: string; count: number }>(
      this.db,
      sql`select s.source, count(*)::int from import_rows r join ${shops} s using (external_id)
          where s.source <> r.source and r.filled is not null and ${this.isThere} group by 1 order by 2 desc, 1 limit 1`,
    );
    return found;
  }

  /** Whether a new shop asks for the id of another, new or stored. Those that are pruned give theirs up. */
  async hasTakenId(prune: boolean): Promise<boolean> {
    const taken = sql`with wanted as (select (r.identity ->> 'id')::bigint as id from import_rows r where ${IS_NEW})
      select from wanted where id is not null group by id having count(*) > 1
      union all
      select from wanted join ${shops} s using (id)
      where ${this.isThere} and not exists (select from import_missing m where m.id = s.id and ${prune})
      limit 1`;
    return (await this.db.$count(sql`(${taken}) taken`)) > 0;
  }

  missing(limit: number): AsyncGenerator<{ id: string; external_id: string | null; name: string | null }> {
    return this.steps.fetchAll(
      sql`select s.id::text, external_id, name from ${shops} s join import_missing using (id) order by s.id limit ${limit}`,
    );
  }

  newRows(limit: number): AsyncGenerator<Pick<PendingRow, 'line' | 'external_id' | 'fields'>> {
    return this.steps.fetchAll(
      sql`select line, external_id, fields::text from import_rows r where ${IS_NEW} order by line limit ${limit}`,
    );
  }

  /** The matched records that may differ from their shops. With `lock`, no edit can slip in before the update. */
  differing(tx: Db, { condition }: Slice, lock: boolean): AsyncGenerator<PendingRow[]> {
    const shop = [...OWN_COLUMNS, 'imported_values', ...DATA_COLUMNS].map(
      (name) => sql`s.${sql.identifier(name)}`,
    );
    return fetchPages<PendingRow>(
      tx,
      sql`select r.line, r.source, r.external_id, r.fields::text, r.identity::text,
            (select to_json(shop)::text from (select ${sql.join(shop, sql`, `)}) shop) as shop
          from import_rows r join ${shops} s on s.id = r.shop_id
          where r.fields is not null and ${condition}
            and (jsonb_populate_record(s, r.fields) is distinct from s or (r.source, r.external_id) is distinct from (s.source, s.external_id))
          order by r.line ${sql.raw(lock ? 'for no key update of s' : '')}`,
    );
  }
}
