import { type SQL, sql } from 'drizzle-orm';
import { overLimit } from '../../base/errors.js';
import { type Db, rowsOf } from '../../db/database.js';
import { mapInSlices } from '../long-work.js';
import { isOpen } from '../opening.js';

const MAX_SHOPS = 250_000;
/** So that no one row takes long to parse. */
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
  const chunks = await rowsOf<{ shops: string | null }>(
    db,
    sql`with candidates as (
        select *, row_number() over () as place from (select id, open_hours, time_zone, latitude, longitude from ${rows} limit ${sql.raw(String(MAX_SHOPS + 1))}) found
      )
      select json_agg(json_build_array(id::text, open_hours, time_zone, latitude, longitude))::text as shops
      from candidates where (select count(*) from candidates) <= ${MAX_SHOPS} group by place / ${SHOPS_PER_ROW}
      union all select null from candidates where place > ${MAX_SHOPS}`,
  );
  const open: string[] = [];
  for (let chunk = chunks.pop(); chunk; chunk = chunks.pop()) {
    if (chunk.shops === null)
      throw overLimit(
        'openAt',
        `openAt can be tested on at most ${MAX_SHOPS} shops. Narrow the search with near or bounds.`,
      );
    await mapInSlices(
      JSON.parse(chunk.shops) as Candidate[],
      ([id, openHours, timeZone, latitude, longitude]) => {
        if (isOpen({ openHours, timeZone, latitude, longitude }, time)) open.push(id);
      },
    );
  }
  return open;
}
