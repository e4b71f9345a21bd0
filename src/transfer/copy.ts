import { type SQL, sql } from 'drizzle-orm';
import { BreakwaterError } from '../base/errors.js';
import { waitOutLease } from '../cache/index.js';
import { listOf } from '../catalog/history/tables.js';
import { type Database, type Db, rowsOf, withConnection } from '../db/database.js';
import { endWithClient } from './store/waiting.js';

/** All that a database holds for good, in an order that keeps references whole. The rest is of its nodes. */
const TABLES = [
  'categories',
  'shops',
  'breakwater.deleted_shops',
  'breakwater.deleted_categories',
  'breakwater.idempotency_keys',
  'breakwater.keys',
  'breakwater.imports',
  'breakwater.readings',
  'breakwater.action_parts',
  'breakwater.action_effects',
  'breakwater.undos',
  'breakwater.revisions',
];

/** Copies a catalogue into an empty database, in one transaction. Gives the number of rows, by table. */
export async function copyCatalog(from: Database, to: Database): Promise<Record<string, number>> {
  const copied: Record<string, number> = {};
  const copyAll = async (source: Db, target: Db): Promise<void> => {
    await endWithClient(target);
    // Reads go on, but nothing can be added between the check and the commit.
    await target.execute(sql.raw(`lock table ${TABLES.join(', ')} in exclusive mode`));
    for (const table of TABLES) {
      const refusal = `The database to copy into must be empty, but ${table} has rows. Nothing was copied.`;
      if ((await target.$count(sql.raw(table))) > 0) throw new BreakwaterError('CONFLICT', refusal);
    }
    // The shops bring their own history.
    await target.execute(sql`select set_config('breakwater.copying', 'on', true)`);
    for (const table of TABLES) copied[table] = await copyTable(source, target, table);
    await target.execute(sql`analyze shops, categories, breakwater.revisions`);
  };
  const snapshot = (reader: Db, writer: Db): Promise<void> =>
    reader.transaction((source) => writer.transaction((target) => copyAll(source, target)), {
      isolationLevel: 'repeatable read',
    });
  await withConnection(from, (reader) => withConnection(to, (writer) => snapshot(reader, writer)));
  await waitOutLease();
  return copied;
}

async function copyTable(source: Db, target: Db, name: string): Promise<number> {
  const table = sql.raw(name);
  const stored = sql`select attname from pg_attribute
    where attrelid = ${name}::text::regclass and attnum > 0 and not attisdropped and attgenerated = ''`;
  const columns = listOf((await rowsOf<{ attname: string }>(source, stored)).map(({ attname }) => attname));
  // Rows stay text on the way, so that no number is rounded.
  await source.execute(
    sql`declare copied cursor for select to_json(r.*)::text as record from (select ${columns} from ${table}) r`,
  );
  for (;;) {
    const page = await rowsOf<{ record: string }>(source, sql`fetch 1000 from copied`);
    if (page.length === 0) break;
    await target.execute(sql`insert into ${table} (${columns}) select ${columns}
      from json_populate_recordset(null::${table}, ${`[${page.map(({ record }) => record)}]`}::text::json)`);
  }
  await source.execute(sql`close copied`);

  // The id of a row that was deleted must not be given to another.
  const ids: SQL = sql`pg_get_serial_sequence(${name}::text, 'id')::regclass`;
  const [used] = await rowsOf<{ last?: string }>(
    source,
    sql`select pg_sequence_last_value(${ids})::text as last`,
  );
  if (used?.last) await target.execute(sql`select setval(${ids}, ${used.last}::bigint)`);
  return target.$count(table);
}
