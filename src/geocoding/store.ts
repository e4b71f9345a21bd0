import { type SQL, sql } from 'drizzle-orm';
import { joinAction, newAction, undoneAt } from '../catalog/history/actions.js';
import { ADDRESS_COLUMNS, actionParts, LOCATION, listOf } from '../catalog/history/tables.js';
import { shops } from '../catalog/tables.js';
import { type Db, rowsOf } from '../db/database.js';
import type { Point } from '../search/sphere.js';
import type { Address } from './shop-towns.js';

const SAMPLED_SHOPS = 1000;

export interface Unplaced extends Address {
  id: string;
  name: string | null;
  /** Whether it has the middle of its town already. */
  isAtTown: boolean;
  /** The middle of the other shops that give its town, or else its postcode. */
  neighbours: Point | null;
}

export interface Position extends Point {
  accuracy: 'ADDRESS' | 'TOWN';
}

const ADDRESS = sql`address, city, region, postal_code as "postalCode", country`;
/** What shops of one town have in common. Null for a shop that gives neither a town nor a postcode. */
const TOWN_KEY = sql`lower(coalesce(nullif(city, ''), '#' || nullif(postal_code, '')) || '|' || coalesce(region, '') || '|' || coalesce(country, ''))`;

const isWanted = (refine: boolean): SQL =>
  refine ? sql`(s.latitude is null or s.location_accuracy = 'TOWN')` : sql`s.latitude is null`;

/** The next shops that want a position, by id, and how many there are in all. */
export async function nextUnplaced(
  db: Db,
  after: string,
  refine: boolean,
  limit: number,
): Promise<{ next: Unplaced[]; count: number }> {
  const wanted = sql`${shops} s where id > ${after}::bigint and ${isWanted(refine)}`;
  const median = (column: string): SQL =>
    sql`percentile_disc(0.5) within group (order by ${sql.identifier(column)})`;
  const [row] = await rowsOf<{ next: string | null; count: number }>(
    db,
    sql`with next as (select id, name, ${ADDRESS}, latitude is not null as "isAtTown", ${TOWN_KEY} as town from ${wanted} order by id limit ${limit}),
      middles as materialized (
        select ${TOWN_KEY} as town, json_build_object('latitude', ${median('latitude')}, 'longitude', ${median('longitude')}) as neighbours
        from ${shops} where latitude is not null and location_accuracy is distinct from 'TOWN' and not hidden
          and ${TOWN_KEY} in (select town from next) group by 1)
      select (select count(*)::int from ${wanted}),
        jsonb_agg(to_jsonb(n) || jsonb_build_object('id', id::text, 'neighbours', neighbours) order by id)::text as next
      from next n left join middles using (town)`,
  );
  return { next: JSON.parse(row?.next ?? '[]'), count: row?.count ?? 0 };
}

/** One shop for each of some towns, from the part of the catalogue around an id. */
export function sampleOfTowns(db: Db, around: string): Promise<Address[]> {
  return rowsOf<Address>(
    db,
    sql`select distinct on (coalesce(${TOWN_KEY}, address)) ${ADDRESS} from (
      (select * from ${shops} where id <= ${around}::bigint order by id desc limit ${SAMPLED_SHOPS / 2}) union all
      (select * from ${shops} where id > ${around}::bigint order by id limit ${SAMPLED_SHOPS / 2})) s`,
  );
}

/** Whether more positions may join an action: it holds only positions, is the author's, and stands. */
async function mayJoin(tx: Db, actionId: string, author: string | undefined): Promise<boolean> {
  const id = sql`${actionId}::bigint`;
  const [row] = await rowsOf<{ may: boolean | null }>(
    tx,
    sql`select ${undoneAt(id)} is null and bool_and(author = coalesce(${author ?? null}::text, author)
        and coalesce(columns <@ ${sql.param(LOCATION)}::text[], false)) as may from ${actionParts} where id = ${id}`,
  );
  return row?.may === true;
}

/**
 * Writes the positions as part of an action, which is a new one unless they may join `actionId`. A shop is left alone if
 * it has been given a position or another address since it was read, or is being written. Gives the shops that were not.
 */
export async function writePositions(
  tx: Db,
  found: [Unplaced, Position][],
  { actionId, author, refine }: { actionId: string | undefined; author: string | undefined; refine: boolean },
): Promise<{ ids: Set<string>; actionId: string }> {
  const action = actionId && (await mayJoin(tx, actionId, author)) ? actionId : await newAction(tx);
  await joinAction(tx, action, author);
  const rows = found.map(([shop, { latitude, longitude, accuracy }]) => ({
    ...{ ...shop, postal_code: shop.postalCode },
    ...{ latitude, longitude, location_accuracy: accuracy },
  }));
  const written = await rowsOf<{ id: string }>(
    tx,
    sql`update ${shops} s set (${listOf(LOCATION)}) = (${listOf(LOCATION, 'f.')})
      from json_populate_recordset(null::${shops}, ${JSON.stringify(rows)}::text::json) f
      where s.id = f.id and ${isWanted(refine)}
        and (${listOf(ADDRESS_COLUMNS, 's.')}) is not distinct from (${listOf(ADDRESS_COLUMNS, 'f.')})
        and s.id = any(array(select id from ${shops}
          where id = any(${sql.param(rows.map(({ id }) => id))}::bigint[]) for no key update skip locked))
      returning s.id::text`,
  );
  return { ids: new Set(written.map(({ id }) => id)), actionId: action };
}
