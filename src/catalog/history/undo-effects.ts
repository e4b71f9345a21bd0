import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { categories, shops } from '../tables.js';
import { actionEffects, listOf, writableColumns } from './tables.js';

/** Each takes back the effects `e` that `chosen` picks, and gives the assignments that mark them. */
type UndoEffect = (tx: Db, chosen: SQL) => Promise<SQL>;

const IS_ITS_CATEGORY = sql`c.id = (e.content ->> 'id')::bigint`;
const sideOf = (one: SQL, other: SQL): SQL =>
  sql`coalesce(breakwater.differences(${one} - 'id' - 'former_names', ${other}), '{}')`;
const [OLD_VALUES, NEW_VALUES] = [
  sideOf(sql`e.before`, sql`e.content`),
  sideOf(sql`e.content`, sql`e.before`),
];

const UNDO_EFFECT: Record<string, UndoEffect> = {
  async 'added category'(tx, chosen) {
    const unedited = sql`select c.id from ${actionEffects} e join ${categories} c on ${IS_ITS_CATEGORY}
      where ${chosen} and e.content @> jsonb_build_object('name', c.name, 'icon', c.icon, 'sort', c.sort)`;
    // Whoever gives a shop one of them holds a lock on it, so the delete sees that shop.
    await tx.execute(sql`${unedited} for update of c`);
    await tx.execute(sql`delete from ${categories} where id in (${unedited})
      and id not in (select distinct unnest(category_ids) from ${shops})`);
    return sql`undone = not exists (select from ${categories} c where ${IS_ITS_CATEGORY})`;
  },

  async 'changed category'(tx, chosen) {
    const columns = ['name', 'icon', 'sort', 'imported_values'];
    await tx.execute(sql`update ${categories} c
      set (${listOf(columns)}) = (select ${listOf(columns, 'was.')} from jsonb_populate_record(c.*, ${OLD_VALUES}) was)
      from ${actionEffects} e where ${chosen} and ${IS_ITS_CATEGORY} and to_jsonb(c.*) @> ${NEW_VALUES}
        and not exists (select from ${categories} other where other.id <> c.id and lower(other.name) = lower(${OLD_VALUES} ->> 'name'))`);
    return sql`restored_id = (e.content ->> 'id')::bigint, undone = exists (select from ${categories} c where ${IS_ITS_CATEGORY}
      and to_jsonb(c.*) @> (${OLD_VALUES} - 'import_key'))`;
  },

  /** A category that has its name now stands for it. One whose id or key has been taken comes back without. */
  async 'removed category'(tx, chosen) {
    const all = await writableColumns(
      tx,
      'categories',
      sql`select content from ${actionEffects} e where ${chosen} limit 1`,
    );
    const namesake = sql`select c.id from ${categories} c where lower(c.name) = lower(e.content ->> 'name')`;
    for (const taken of [[], ['id'], ['id', 'import_key']]) {
      const columns = all.filter((column) => !taken.includes(column));
      await tx.execute(sql`insert into ${categories} (${listOf(columns)})
        select ${listOf(columns, 'was.')} from ${actionEffects} e, jsonb_populate_record(null::${categories}, e.content) was
        where ${chosen} and not exists (${namesake}) on conflict do nothing`);
    }
    return sql`restored_id = (${namesake}), undone = exists (${namesake})`;
  },
};

const isPending = (actionId: string): SQL => sql`e.action_id = ${actionId}::bigint and e.undone is not true`;

/** Takes back the changes to categories, newest first, and counts those that it could and could not. */
async function undoCategories(tx: Db, actionId: string): Promise<{ undone: number; kept: number }> {
  const effects = await rowsOf<{ id: string; effect: string }>(
    tx,
    sql`select e.id::text, effect from ${actionEffects} e where ${isPending(actionId)} and effect <> 'forgot deletion' order by e.id desc`,
  );
  let [undone, ids]: [number, string[]] = [0, []];
  for (const [index, { id, effect }] of effects.entries()) {
    ids.push(id);
    // Neighbours of a kind share their statements. But two changes may be of one category, or hand on a name.
    if (effect === effects[index + 1]?.effect && effect !== 'changed category') continue;
    const chosen = sql`e.id = any(${sql.param(ids)}::bigint[])`;
    const marks = await (UNDO_EFFECT[effect] as UndoEffect)(tx, chosen);
    const marked = await rowsOf<{ undone: boolean }>(
      tx,
      sql`update ${actionEffects} e set ${marks} where ${chosen} returning undone`,
    );
    undone += marked.filter((each) => each.undone).length;
    ids = [];
  }
  return { undone, kept: effects.length - undone };
}

/** Brings back the categories that the action removed. Gives, as JSON, the id that stands for each old one. */
export async function restoreCategories(tx: Db, actionId: string): Promise<string> {
  const isAnyGone = sql`${actionEffects} e where ${isPending(actionId)}
    and (effect = 'removed category' or effect = 'changed category' and e.before -> 'id' <> e.content -> 'id')`;
  if ((await tx.$count(isAnyGone)) > 0) await undoCategories(tx, actionId);
  const [row] = await rowsOf<{ ids: string | null }>(
    tx,
    sql`select jsonb_object_agg(coalesce(before, content) ->> 'id', restored_id)::text as ids
      from ${actionEffects} where action_id = ${actionId}::bigint and restored_id is not null`,
  );
  return row?.ids ?? '{}';
}

/** Takes back what the action did besides shops, once they have been. */
export async function undoEffects(tx: Db, actionId: string): Promise<{ undone: number; kept: number }> {
  await tx.execute(sql`with forgotten as (
      update ${actionEffects} e set undone = true where ${isPending(actionId)} and effect = 'forgot deletion'
        and not exists (select from ${shops} s where s.id = (e.content ->> 'id')::bigint) returning content
    ) insert into breakwater.deleted_shops
    select was.* from forgotten, jsonb_populate_record(null::breakwater.deleted_shops, content) was on conflict do nothing`);
  return undoCategories(tx, actionId);
}
