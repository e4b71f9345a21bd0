import { getTableColumns, is, SQL, sql } from 'drizzle-orm';
import { shops } from '../../catalog/tables.js';
import { type Db, rowsOf } from '../../db/database.js';
import type { Values } from '../files/record-file.js';

const FETCH_ROWS = 1000;
const INSERT_LINES = 20_000;

const COLUMN_NAMES = new Map(
  Object.entries(getTableColumns(shops)).map(([property, { name }]) => [property, name]),
);
const OWN_COLUMNS = ['id', 'version', 'created_at', 'updated_at'];
const DATA_COLUMNS = [...COLUMN_NAMES.values()].filter((name) => !OWN_COLUMNS.includes(name));
/** What a new shop gets where its record says nothing. */
const DEFAULTS = new Map(
  Object.values(getTableColumns(shops))
    .filter((column) => column.default !== undefined)
    .map((column) => [
      column.name,
      is(column.default, SQL) ? column.default : sql.param(column.default, column),
    ]),
);

/** Renames a shop's properties to the table's columns. */
export function toColumns(properties: Values): Values {
  const columns: Values = {};
  for (const property in properties) columns[COLUMN_NAMES.get(property) as string] = properties[property];
  return columns;
}

export interface StagedRow {
  line: number;
  source: string | null;
  external_id: string | null;
  /** Keyed by column. Null for a rejected record, which only shows that its shop is not missing. */
  fields: Values | null;
  identity?: Values | undefined;
}

/** A record beside the shop it matched, as JSON text so that long ids stay exact. */
export interface MatchedRow {
  line: number;
  shop: string;
  fields: string;
}

/** What tells apart shops that have no id: the name with the location, or with the address where there is none. */
function likeness(shop: SQL): SQL {
  return sql`(select md5(row(
    breakwater.fold(r.name), round(r.latitude::numeric, 5), round(r.longitude::numeric, 5),
    case when r.latitude is null then row(r.address, r.city, r.postal_code)::text end
  )::text) from ${shop} r)`;
}

/** The file's records in temporary tables, where matching them is a few joins however large the file is. */
export class Staging {
  private constructor(private readonly db: Db) {}

  static async create(db: Db): Promise<Staging> {
    await db.execute(sql`create temp table import_rows (
      line int primary key, source text, external_id text, fields jsonb, identity jsonb) on commit drop`);
    await db.execute(sql`create temp table import_matches (line int, shop_id bigint) on commit drop`);
    return new Staging(db);
  }

  async add(rows: StagedRow[]): Promise<void> {
    await this.db.execute(sql`insert into import_rows
      select * from jsonb_populate_recordset(null::import_rows, ${JSON.stringify(rows)}::text::jsonb)`);
  }

  /** Takes out each record whose id an earlier one has, and lists them. */
  async *removeRepeats(): AsyncGenerator<{ line: number; first: number; id: string }> {
    await this.db.execute(sql`create temp table import_repeats on commit drop as
      select line, first, id from (
        select line, external_id as id, min(line) over (partition by external_id collate "C", source collate "C") as first
        from import_rows where external_id is not null and fields is not null
      ) ranked where line > first`);
    await this.db.execute(
      sql`delete from import_rows where line = any(array(select line from import_repeats))`,
    );
    await this.db.execute(sql`analyze import_rows (line, source, external_id)`);
    for await (const rows of this.fetch<{ line: number; first: number; id: string }>(
      sql`select * from import_repeats order by line`,
    ))
      yield* rows;
  }

  /** Pairs records with shops, and lists the records without an id that look like an earlier one. */
  async *match(isExport: boolean): AsyncGenerator<{ line: number; first: number }> {
    const { db } = this;
    await db.execute(sql`insert into import_matches
      select r.line, s.id from import_rows r
      join ${shops} s on s.external_id = r.external_id and coalesce(s.source, '') = coalesce(r.source, '')`);

    await db.execute(sql`create temp table import_unkeyed on commit drop as
      select line, coalesce(source, '') as source, ${likeness(sql`jsonb_populate_record(null::shops, fields)`)} as likeness
      from import_rows where external_id is null`);
    await db.execute(sql`analyze import_unkeyed`);
    // A file knows a shop as it was imported, and an export as it has been edited. Lookalikes pair off in order.
    const [asImported, asEdited] = [sql`coalesce(s.imported_values, '{}')`, sql`'{}'`];
    for (const edits of isExport ? [asEdited, asImported] : [asImported, asEdited]) {
      await db.execute(sql`analyze import_matches`);
      await db.execute(sql`insert into import_matches
        select line, id from (
          select *, row_number() over (partition by source, likeness order by line) as place
          from import_unkeyed u where not exists (select from import_matches m where m.line = u.line)
        ) records join (
          select *, row_number() over (partition by source, likeness order by id) as place from (
            select s.id, coalesce(s.source, '') as source, ${likeness(sql`jsonb_populate_record(s, ${edits})`)} as likeness
            from ${shops} s
            where s.external_id is null and coalesce(s.source, '') in (select source from import_unkeyed)
              and not exists (select from import_matches m where m.shop_id = s.id)
          ) unmatched
        ) stored using (source, likeness, place)`);
    }
    await db.execute(sql`create index on import_matches (line)`);
    await db.execute(sql`analyze import_matches`);

    for await (const rows of this.fetch<{ line: number; first: number }>(sql`select * from (
      select line, min(line) over (partition by source, likeness) as first from import_unkeyed) u
      where line > first order by line`))
      yield* rows;
  }

  async counts(
    sources: (string | null)[],
  ): Promise<{ records: number; matched: number; missing: number; stored: number }> {
    const [counts] = await rowsOf<{ records: number; matched: number; missing: number; stored: number }>(
      this.db,
      sql`select * from
        (select count(*)::int as records, count(m.line)::int as matched
         from import_rows r left join import_matches m using (line) where r.fields is not null) file,
        (select count(*)::int as stored from ${shops} s where ${inSources(sources)}) stored,
        (select count(*)::int as missing from ${shops} s where ${isMissing(sources)}) missing`,
    );
    return counts as NonNullable<typeof counts>;
  }

  /** The matched records that may differ from their shops. With `lock`, no edit can slip in before the update. */
  differing(lock: boolean): AsyncGenerator<MatchedRow[]> {
    return this.fetch<MatchedRow>(sql`
      select r.line, to_jsonb(s)::text as shop, r.fields::text
      from import_matches m join import_rows r using (line) join ${shops} s on s.id = m.shop_id
      where r.fields is not null and jsonb_populate_record(s, r.fields) is distinct from s
      order by r.line ${sql.raw(lock ? 'for update of s' : '')}`);
  }

  /** Each item has a shop's `id` and the columns to set. */
  async update(changes: Values[]): Promise<void> {
    const columns = columnList([...DATA_COLUMNS, 'imported_values']);
    const ids = changes.map((change) => String(change.id));
    await this.db.execute(sql`update ${shops} s
      set (${columns}) = (select ${columns} from jsonb_populate_record(s, given.changes))
      from jsonb_array_elements(${JSON.stringify(changes)}::text::jsonb) given(changes)
      where s.id = (given.changes ->> 'id')::bigint and s.id = any(${sql.param(ids)}::bigint[])`);
  }

  /** Inserts the records that matched nothing, in the file's order. */
  async insertNew(keepIds: boolean, lastLine: number, onProgress: (fraction: number) => void): Promise<void> {
    const names = keepIds ? [...DATA_COLUMNS, ...OWN_COLUMNS] : DATA_COLUMNS;
    const values = names.map((name) => {
      if (name === 'source' || name === 'external_id') return sql.raw(`r.${name}`);
      const given = sql.raw(`f.${name}`);
      return DEFAULTS.has(name) ? sql`coalesce(${given}, ${DEFAULTS.get(name)})` : given;
    });
    for (let done = 0; done < lastLine; done += INSERT_LINES) {
      const inRange = sql.raw(`between ${done + 1} and ${done + INSERT_LINES}`);
      await this.db.execute(sql`insert into ${shops} (${columnList(names)})
        select ${sql.join(values, sql`, `)}
        from import_rows r, jsonb_populate_record(null::shops, ${sql.raw(keepIds ? 'r.fields || r.identity' : 'r.fields')}) f
        where r.line ${inRange} and r.fields is not null
          and not exists (select from import_matches m where m.line = r.line and m.line ${inRange})
        order by r.line`);
      onProgress(Math.min((done + INSERT_LINES) / lastLine, 1));
    }
  }

  async deleteMissing(sources: (string | null)[]): Promise<void> {
    await this.db.execute(sql`delete from ${shops} s where ${isMissing(sources)}`);
  }

  /** Reads a result of any size in bounded memory. */
  private async *fetch<Row>(query: SQL): AsyncGenerator<Row[]> {
    await this.db.execute(sql`declare import_cursor no scroll cursor for ${query}`);
    for (;;) {
      const rows = await rowsOf<Row>(this.db, sql.raw(`fetch ${FETCH_ROWS} from import_cursor`));
      if (rows.length === 0) break;
      yield rows;
    }
    await this.db.execute(sql`close import_cursor`);
  }
}

/** Quoted, since a field may be named like a keyword. */
function columnList(names: string[]): SQL {
  return sql.join(
    names.map((name) => sql.identifier(name)),
    sql`, `,
  );
}

function inSources(sources: (string | null)[]): SQL {
  const named = sql`s.source = any(${sql.param(sources.filter((source) => source !== null))}::text[])`;
  return sources.includes(null) ? sql`(${named} or s.source is null)` : named;
}

function isMissing(sources: (string | null)[]): SQL {
  return sql`${inSources(sources)} and not exists (select from import_matches m where m.shop_id = s.id)`;
}
