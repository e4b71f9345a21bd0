import { and, type SQL, sql } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';
import { type Db, oncePerDb } from '../../db/database.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import { collectionKey } from '../keys.js';
import { MAX_BATCH, type Source } from '../read/source.js';
import { fingerprintOf } from '../sql/conventions.js';
import type { Analyst, Viewpoint } from '../statements/analyst.js';
import { probesOf } from '../statements/probes.js';
import type { ColumnKey } from './column-key.js';
import { packedCodec } from './packed-row.js';
import { type RowCodec, rowCodec } from './row-codec.js';
import type { Lookup } from './tracking.js';

/** What a parsed row takes beyond the length of its JSON. */
const ROW_OVERHEAD_BYTES = 100;

/** Beside more rows than this, planning costs little. */
const MAX_IDS_FOR_KEPT_PLAN = 100;
/** After a load that takes this long, each is planned anew for a while. */
const [SLOW_MS, DISTRUST_MS] = [50, 10_000];

/** Selected beside the columns. Drizzle rounds some integers, so the id is not made from those. */
const ID = 'breakwater id';

type Loaded = Record<string, unknown> & { [ID]: string };

interface Prepared {
  execute(values: object): Promise<Loaded[]>;
}

/** A table's rows, by its key. */
export function rowSource<Row extends object>(
  table: PgTable,
  watched: WatchedTable,
  packed: boolean,
): Source<Row> {
  const { name, key } = watched.tracked;
  if (packed && !/^(bigint|uuid)$/.test(key.parts.map(({ type }) => type.sqlType).join()))
    throw new TypeError(`Packed rows need a key of one integer or uuid column, and "${name}" has another.`);
  const { selection, ...codec } = packed ? packedCodec<Row>(table) : rowCodec<Row>(table);
  const select = selectBy(key, table, selection, []);
  return {
    name,
    shape: shapeOfRows(watched, packed && 'packed'),
    table: watched,
    lane: 'lookup',
    maxBatch: MAX_BATCH,
    ...codec,
    load: async (db, ids) => new Map((await select(db, ids)).map((row) => [row[ID], row])),
  };
}

/** The rows that share a value of a lookup's columns. Where there are none, the entry is a null sentinel. */
export function lookupSource<Row extends object>(
  table: PgTable,
  watched: WatchedTable,
  name: string,
  { by, orderBy, where }: Lookup,
  analyst: Analyst,
): Source<Row[]> {
  const { selection, toJson, fromJson, forCaller = (row) => row } = rowCodec<Row>(table);
  const order = [...orderBy.map(sql.raw), watched.tracked.key.columnsSql];
  const select = selectBy(by, table, selection, order, where);
  const whole = collectionKey(watched.name, name);
  return {
    name: `${watched.name}.by.${name}`,
    shape: shapeOfRows(watched, by.idSql, ...orderBy, ...(where ? [where, watched.session.ofQueries] : [])),
    table: watched,
    lane: 'lookup',
    maxBatch: MAX_BATCH,
    dependenciesOf: (id) => [whole, collectionKey(watched.name, name, id)],
    async load(db, ids) {
      if (where) await checkCondition(db, watched, name, where, analyst);
      const groups = new Map<string, unknown[]>();
      for (const row of await select(db, ids)) {
        if (!groups.get(row[ID])?.push(row)) groups.set(row[ID], [row]);
      }
      return groups;
    },
    // JSON holds no raw line break.
    toJson: (rows) => (rows as unknown[]).map(toJson).join('\n'),
    fromJson: (text) => text.split('\n').map(fromJson),
    bytesOf: (rows, text) => text.length + rows.length * ROW_OVERHEAD_BYTES,
    forCaller: (rows) => rows.map(forCaller),
  };
}

/** Only a change to a row itself drops the lists that it is in, so nothing else may decide that. */
async function checkCondition(
  db: Db,
  { tracked }: WatchedTable,
  name: string,
  where: string,
  analyst: Analyst,
): Promise<void> {
  const statement = `select from ${tracked.relation} where ${where}`;
  const viewpoint: Viewpoint = { relations: [tracked.relation], run: (work) => work(db) };
  const reads = await analyst.readsOf(statement, viewpoint);
  if (reads instanceof Error) throw reads;
  const spoilt = probesOf(statement, []).flatMap((probe) => probe.spoilt);
  const culprit =
    reads.readsClock || (await analyst.isClockWordUsed(spoilt, viewpoint))
      ? 'the clock'
      : (reads.tables[1]?.table.name ??
        reads.opaqueFunction ??
        reads.volatileFunction ??
        reads.systemFunction);
  if (culprit)
    throw new TypeError(
      `The "where" of the loader "${name}" may depend only on the row itself, but uses ${culprit}.`,
    );
}

function selectBy(
  key: ColumnKey,
  table: PgTable,
  selection: RowCodec<unknown>['selection'],
  order: SQL[],
  where?: string,
): (db: Db, ids: string[]) => Promise<Loaded[]> {
  const statementsOn = oncePerDb((db) => {
    const query = db
      .select({ ...selection, [ID]: sql.raw(key.idSql).as(ID) })
      .from(table)
      .where(and(key.isAmongIds, where ? sql.raw(`(${where})`) : undefined))
      .orderBy(...order);
    return {
      kept: query.prepare('breakwater_rows') as unknown as Prepared,
      anew: query as unknown as Prepared,
    };
  });
  let distrustedUntil = 0;
  // Postgres keeps one plan for a prepared statement. If the table was small then, that plan compares
  // every row with every id, however large the table has grown, until it is next analysed.
  return async (db, ids) => {
    const startedAt = performance.now();
    const usesKept = ids.length <= MAX_IDS_FOR_KEPT_PLAN && startedAt >= distrustedUntil;
    const rows = await statementsOn(db)[usesKept ? 'kept' : 'anew'].execute(key.placeholdersFor(ids));
    if (usesKept && performance.now() - startedAt > SLOW_MS) distrustedUntil = startedAt + DISTRUST_MS;
    return rows;
  };
}

function shapeOfRows({ tracked, session }: WatchedTable, ...more: unknown[]): string {
  const columns = tracked.columns.map(({ property, name, column }) => [property, name, column.columnType]);
  return fingerprintOf([columns, tracked.key.idSql, more, session.ofRows]);
}
