import { sql } from 'drizzle-orm';
import { imports, revisions } from '../../catalog/history/tables.js';
import { type Db, rowsOf } from '../../db/database.js';
import { parseExactJson } from '../files/exact-json.js';
import type { Values } from '../files/record-file.js';
import { jsonParam } from './sql.js';

/** A shop as it is now, and the id, version and times in a row of an export that matched it. */
export interface Exported {
  shop: Values;
  identity: Values;
}

interface Past {
  /** The shop's latest updates, newest first. `isSince` tells that one is no older than the exported version. */
  updates: { before: Values; isSince: boolean }[];
  /** Whether the history goes back to the shop's first version. */
  isWhole: boolean;
  /** Whether the exported shop has been deleted, so that this one is its successor. */
  wasDeleted: boolean;
}

/** For each row, what its shop may have been when it was exported. As a rule that is one state, and it is none if unknown. */
export async function exportedStates(db: Db, rows: Exported[]): Promise<Values[][]> {
  const wanted = rows.map(({ shop, identity }) => ({
    id: String(shop.id),
    created_at: shop.created_at,
    steps: Math.max(Number(shop.version) - Number(identity.version), 0) || 0,
    identity,
  }));
  const ofShop = sql`r.shop_id = w.id and r.at >= w.created_at`;
  const pasts = await rowsOf<{ past: string }>(
    db,
    sql`select json_build_object(
        'updates', array(
          select json_build_object('before', before, 'isSince', at >= (identity ->> 'updated_at')::timestamptz)
          from ${revisions} r where ${ofShop} and kind = 'UPDATED' order by r.id desc limit steps::bigint + 1),
        -- An export, which has no source of its own, may have restored the shop at a later version.
        'isWhole', (select kind = 'CREATED' and not exists (select from ${imports} where id = import_id and source = '')
          from ${revisions} r where ${ofShop} order by r.id limit 1),
        'wasDeleted', exists (select from ${revisions} where shop_id = (identity ->> 'id')::bigint and kind = 'DELETED'
          and (before ->> 'created_at')::timestamptz = (identity ->> 'created_at')::timestamptz))::text as past
      from rows from (jsonb_to_recordset(${jsonParam(wanted)}) as (id bigint, created_at timestamptz, steps int, identity jsonb))
        with ordinality w (id, created_at, steps, identity, place) order by place`,
  );
  return pasts.map(({ past }, index) => statesOf(rows[index] as Exported, parseExactJson(past) as Past));
}

/** Whether the row is of this shop, at the version that it has now. */
export function isCurrent({ shop, identity }: Exported): boolean {
  return (
    isOwn({ shop, identity }) &&
    identity.version === shop.version &&
    agree(identity.updated_at, shop.updated_at)
  );
}

function isOwn({ shop, identity }: Exported): boolean {
  return identity.created_at ? agree(identity.created_at, shop.created_at) : identity.id === String(shop.id);
}

/** A time that is missing from the row says nothing. */
function agree(exported: unknown, stored: unknown): boolean {
  return exported === undefined || Date.parse(String(exported)) === Date.parse(String(stored));
}

function statesOf(row: Exported, { updates, isWhole, wasDeleted }: Past): Values[] {
  const { shop, identity } = row;
  if (isCurrent(row)) return [shop];
  // A shop that has never changed has nothing to lose. But only its own row may show it to the public.
  if (!isOwn(row) || identity.version === undefined)
    return shop.version === 1 && !wasDeleted ? [{ ...shop, hidden: false }] : [];

  const steps = Number(shop.version) - Number(identity.version);
  if (steps <= 0 || (updates.length < steps && !isWhole)) return [];
  // Some writes raise the version and leave no revision, such as those to a user's own column. So the oldest
  // of these updates may be older than the export, unless the one before it is not.
  let [state, states] = [shop, [shop]];
  for (const [index, { before }] of updates.slice(0, steps).entries()) {
    state = { ...state, ...before };
    states = identity.version === 1 || updates[index + 1]?.isSince ? [state] : [...states, state];
  }
  return states;
}
