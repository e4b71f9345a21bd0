import { isDeepStrictEqual } from 'node:util';
import { sql } from 'drizzle-orm';
import { deletedValue, imports, revisions } from '../catalog/history/tables.js';
import type { Db } from '../db/database.js';
import type { Values } from './files/record-file.js';
import { isSpreadsheetSpelling } from './rows/spreadsheet.js';
import { type CategoryStore, isExportedName } from './store/category-store.js';
import { attributesOf } from './store/merge.js';
import { jsonParam, jsonRows } from './store/sql.js';

/** A row of an export beside what was exported. They differ only in the cells that a person has changed. */
type Edits = { exported: Values; saved: Values };

/** A cell counts as untouched if it has the value of any of the `states`, the last of which is the oldest. */
export function findEdits(row: Values, states: Values[], categories: CategoryStore, isTable: boolean): Edits {
  const isSame = (saved: unknown, original: unknown): boolean =>
    isDeepStrictEqual(saved, original) || (isTable && isSpreadsheetSpelling(saved, original));
  const [exported, saved] = [{ ...states.at(-1) }, { ...row }];

  for (const column of Object.keys(row).filter((each) => each !== 'attributes')) {
    const cellFor = (state: Values): unknown =>
      column === 'category_ids'
        ? asExported(row[column] as string[], state[column] as string[], categories)
        : row[column];
    const state = states.findLast((each) => isSame(cellFor(each), each[column]));
    if (state) exported[column] = saved[column] = state[column];
    else saved[column] = cellFor(exported);
  }

  const [given, original, possible] = [attributesOf(row), attributesOf(exported), states.map(attributesOf)];
  for (const key of new Set([...given.keys(), ...original.keys()])) {
    if (!possible.some((each) => isDeepStrictEqual(given.get(key), each.get(key)))) continue;
    if (given.has(key)) original.set(key, given.get(key));
    else original.delete(key);
  }
  return { exported: { ...exported, attributes: Object.fromEntries(original) }, saved };
}

/** An export has names, and those of the shop's categories may have changed since. A deleted one is known by its place. */
function asExported(given: string[], original: string[], categories: CategoryStore): string[] {
  const others = original.filter((id) => !given.includes(id));
  return given.map((id, place) => {
    if (original.includes(id)) return id;
    const name = categories.withId(id)?.name ?? '';
    const isMeant = (other: string): boolean => {
      const category = categories.withId(other);
      return category ? isExportedName(name, category) : other === original[place];
    };
    return others.find(isMeant) ?? id;
  });
}

/** A shop as it is now, and the id, version and times in a row of an export that matched it. */
export type Exported = { shop: Values; identity: Values };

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
  const wanted = rows.map(({ shop: { id, created_at, version }, identity }) => {
    return { id, created_at, identity, steps: Math.max(Number(version) - Number(identity.version), 0) || 0 };
  });
  const ofShop = sql`r.shop_id = w.id and r.at >= w.created_at`;
  const past = sql`select json_build_object(
        'updates', array(
          select json_build_object('before', before, 'isSince', at >= (identity ->> 'updated_at')::timestamptz)
          from ${revisions} r where ${ofShop} and kind = 'UPDATED' order by r.id desc limit steps::bigint + 1),
        -- An export, which has no source of its own, may have restored the shop at a later version.
        'isWhole', (select kind = 'CREATED' and not exists (select from ${imports} where id = import_id and source = '')
          from ${revisions} r where ${ofShop} order by r.id limit 1),
        'wasDeleted', exists (select from ${revisions} r where shop_id = (identity ->> 'id')::bigint and kind = 'DELETED'
          and ${deletedValue('r', 'created_at', 'timestamptz')} = (identity ->> 'created_at')::timestamptz)) as past
      from rows from (jsonb_to_recordset(${jsonParam(wanted)}) as (id bigint, created_at timestamptz, steps int, identity jsonb))
        with ordinality w (id, created_at, steps, identity, place) order by place`;
  const pasts = await jsonRows<{ past: Past }>(db, past);
  return pasts.map((each, index) => statesOf(rows[index] as Exported, each.past));
}

/** Whether the row is of this shop, at the version that it has now. */
export function isCurrent(row: Exported): boolean {
  const { shop, identity } = row;
  return isOwn(row) && identity.version === shop.version && agree(identity.updated_at, shop.updated_at);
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
