import { parse } from 'node:path';
import { sql } from 'drizzle-orm';
import { undoneAt } from '../catalog/history/actions.js';
import { SAMPLE_SOURCE } from '../catalog/samples.js';
import { shops } from '../catalog/tables.js';
import type { Db } from '../db/database.js';
import { jsonParam, jsonRows } from './store/sql.js';
import type { Reading } from './summary-types.js';

const MAX_SOURCES = 1000;
const DATES =
  /[-_. ]*(?<!\d)((19|20)\d\d[-_.]?[01]\d([-_.]?[0-3]\d)?|\d\d?[-_.]\d\d?[-_.](19|20)\d\d)([-_T ]\d\d[-_.:]?\d\d([-_.:]?\d\d)?)?(?!\d)/g;
const IS_UNDONE = sql`${undoneAt(sql`r.action_id`)} is not null`;

/**
 * Next week's file should match this week's, so dates and "(2)" are left out. One name for all
 * files would let two unrelated ones overwrite each other's id 1.
 */
export function sourceNamedAfter(fileName: string): string {
  const { name } = parse(fileName.replace(/(\.\w+)\.(gz|zip)$/i, '$1'));
  const bare = name.replace(DATES, '').replace(/ ?\(\d+\)$|^[-_. ]+/g, '');
  return bare.toLowerCase().slice(0, 200) || 'import';
}

/** The sources that have shops, but for the samples. It skips through the index, and reads one entry of each. */
export async function listSources(db: Db): Promise<string[]> {
  const names = sql`with recursive sources (name) as (
      select min(source) from ${shops}
      union all
      select (select min(source) from ${shops} where source > name_before) from sources s (name_before) where name_before is not null
    ) select name from sources where name <> ${SAMPLE_SOURCE} limit ${MAX_SOURCES}`;
  return (await jsonRows<{ name: string }>(db, names)).map(({ name }) => name);
}

/** How the source's file was read by its last import that has not been undone. A source without shops starts afresh. */
export async function lastReading(db: Db, source: string): Promise<Reading> {
  const last = sql`select reading from breakwater.readings r where source = ${source} and not ${IS_UNDONE}
    and exists (select from ${shops} where source = ${source}) order by id desc limit 1`;
  return (await jsonRows<{ reading: Reading }>(db, last))[0]?.reading ?? {};
}

export async function saveReading(tx: Db, source: string, reading: Reading): Promise<void> {
  await tx.execute(sql`delete from breakwater.readings r where ${IS_UNDONE}`);
  await tx.execute(sql`insert into breakwater.readings (source, action_id, reading)
    select ${source}, breakwater.action_id(), ${jsonParam(reading)} where ${jsonParam(reading)} is distinct from
      (select reading from breakwater.readings where source = ${source} order by id desc limit 1)`);
}
