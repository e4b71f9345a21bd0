import { type SQL, sql } from 'drizzle-orm';
import { overLimit } from '../../base/errors.js';
import { type Db, rowsOf } from '../../db/database.js';
import { mapInSlices } from '../long-work.js';
import { isOpen } from '../opening.js';

const MAX_SHOPS = 250_000;
/** One bounds the memory that a statement takes, and the other the time to parse one of its rows. */
const SHOPS_PER_STATEMENT = 20_000;
const SHOPS_PER_ROW = 500;

type Candidate = [
  id: string,
  openHours: string,
  timeZone: string | null,
  latitude: number | null,
  longitude: number | null,
];

/** Postgres knows neither hours nor the zone of a position, so it sends the shops that meet the other conditions. */
export async function openShopsAmong(db: Db, rows: SQL, time: number): Promise<string[]> {
  const open: string[] = [];
  for (let [lastId, seen] = ['0', 0], expected = SHOPS_PER_STATEMENT; ; expected += SHOPS_PER_STATEMENT) {
    for (const { shops } of await candidatesAfter(db, rows, lastId)) {
      await mapInSlices(
        JSON.parse(shops) as Candidate[],
        ([id, openHours, timeZone, latitude, longitude]) => {
          if (isOpen({ openHours, timeZone, latitude, longitude }, time)) open.push(id);
          [lastId, seen] = [id, seen + 1];
        },
      );
    }
    if (seen < expected) return open;
    if (seen === SHOPS_PER_STATEMENT) await refuseTooMany(db, rows);
  }
}

function candidatesAfter(db: Db, rows: SQL, id: string): Promise<{ shops: string }[]> {
  return rowsOf(
    db,
    sql`select json_agg(json_build_array(id::text, open_hours, time_zone, latitude, longitude) order by id)::text as shops from (
        select *, row_number() over (order by id) / ${SHOPS_PER_ROW} as part from (
          select id, open_hours, time_zone, latitude, longitude from ${rows} and id > ${id}::bigint order by id limit ${SHOPS_PER_STATEMENT}
        ) found
      ) numbered group by part order by part`,
  );
}

async function refuseTooMany(db: Db, rows: SQL): Promise<void> {
  if ((await rowsOf(db, sql`select 1 from ${rows} offset ${MAX_SHOPS} limit 1`)).length > 0)
    throw overLimit(
      'openAt',
      `openAt can be tested on at most ${MAX_SHOPS} shops. Narrow the search with near or bounds.`,
    );
}
