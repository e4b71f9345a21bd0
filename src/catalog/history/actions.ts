import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { shops } from '../tables.js';
import {
  actionEffects,
  actionParts,
  columnsOfField,
  imports,
  type RevisionKind,
  revisions,
  undos,
} from './tables.js';

const LISTED = { categories: 20, revisions: 3, authors: 1000 };

/** The id of the action that this transaction is. A statement computes it once. */
export const ACTION_ID = sql<string>`(select breakwater.action_id()::text)`;

/** Gives an id under which several transactions can be one action. Each should change other shops than the rest. */
export async function newAction(db: Db): Promise<string> {
  const [row] = await rowsOf<{ id: string }>(db, sql`select ${ACTION_ID} as id`);
  return row?.id as string;
}

/** Makes all that the transaction writes from here on part of the action. Without an author it is the database role's. */
export async function joinAction(tx: Db, id: string, author: string = ''): Promise<void> {
  await tx.execute(
    sql`select set_config('breakwater.action', ${id}, true), set_config('breakwater.author', ${author}, true)`,
  );
}

export interface CategoryEffect {
  kind: RevisionKind;
  id: string;
  before: Record<string, unknown> | null;
  after: Record<string, unknown> | null;
}

export interface Action {
  id: string;
  at: string;
  author: string;
  shopCount: number;
  /** The ids of its newest revisions, of the shop that was asked for if one was. */
  latest: string[];
  kinds: RevisionKind[];
  columns: string[];
  categoryCount: number;
  /** The first of them. */
  categories: CategoryEffect[];
  importId: string | null;
  file: string | null;
  undoes: string | null;
  undoneAt: string | null;
  keptCount: number;
  keptCategoryCount: number;
}

export interface ActionSearch {
  id?: string | undefined;
  shopId?: string | undefined;
  categoryId?: string | undefined;
  importId?: string | undefined;
  author?: string | undefined;
  field?: string | undefined;
  /** Only actions that are older than this one. */
  before?: string | undefined;
  limit: number;
}

/** When the action was undone, unless that has been undone in turn. */
export const undoneAt = (actionId: SQL): SQL =>
  sql`(select max(u.at) from ${undos} u where u.undoes = ${actionId} and u.is_in_force)`;

/** Whether the revision `r` is of an action. The range lets the primary key find it. */
export const isOfAction = (actionId: SQL): SQL => sql`r.action_id = ${actionId}
  and r.id >= (select min(p.first_revision) from ${actionParts} p where p.id = ${actionId})
  and r.id <= (select max(p.last_revision) from ${actionParts} p where p.id = ${actionId})`;

/** Whether an undo left the shop of the revision `r` alone. A new shop that is gone needs no undoing while it stays so. */
export const IS_KEPT = sql`not r.undone and (r.kind <> 'CREATED' or (select true from ${shops} s where s.id = r.shop_id))`;

export const keptCount = (actionId: SQL): SQL =>
  sql`(select count(*) from ${revisions} r where r.action_id = ${actionId} and ${IS_KEPT})`;

const OF_CATEGORY = sql`e.effect in ('added category', 'changed category', 'removed category')`;

/** Newest first. */
export async function findActions(db: Db, search: ActionSearch): Promise<Action[]> {
  const id = sql`a.id`;
  const ofShop = search.shopId ? sql`and r.shop_id = ${search.shopId}::bigint order by 0 +` : sql`order by`;
  const effects = sql`${actionEffects} e where e.action_id = a.id and ${OF_CATEGORY}`;
  const rows = await rowsOf<{ action: string }>(
    db,
    sql`select json_build_object(
        'id', a.id::text, 'at', whole.at, 'author', whole.author, 'kinds', whole.kinds,
        'importId', i.id::text, 'file', i.file, 'undoes', own.undoes::text, 'undoneAt', ${undoneAt(id)},
        -- Only plain SQL changes a shop twice.
        'shopCount', case when whole.statements <= 1 or i.id is not null or own.id is not null then whole.shops
          else (select count(distinct r.shop_id) from ${revisions} r where ${isOfAction(id)}) end,
        'columns', array(select distinct unnest(p.columns) from ${actionParts} p where p.id = a.id),
        'latest', array(select r.id::text from ${revisions} r where ${isOfAction(id)} and whole.shops > 0 ${ofShop} r.id desc limit ${LISTED.revisions}),
        'keptCount', ${keptCount(id)},
        'categoryCount', (select count(distinct e.content -> 'id') from ${effects}),
        'keptCategoryCount', (select count(*) from ${effects} and not e.undone),
        'categories', array(
          select json_build_object('id', e.content ->> 'id',
            'kind', case e.effect when 'added category' then 'CREATED' when 'changed category' then 'UPDATED' else 'DELETED' end,
            'before', case e.effect when 'removed category' then e.content else e.before end,
            'after', case when e.effect <> 'removed category' then e.content end)
          from ${effects} order by e.id + 0 limit ${LISTED.categories})
      )::text as action
      from (${idsOf(search)}) a
      cross join lateral (
        select min(at) as at, min(author) as author, sum(shops) as shops, count(kind) as statements,
          array_remove(array_agg(distinct kind), null) as kinds
        from ${actionParts} p where p.id = a.id) whole
      left join ${imports} i on i.action_id = a.id
      left join ${undos} own on own.id = a.id
      where whole.at is not null order by a.id desc`,
  );
  return rows.map(({ action }) => JSON.parse(action) as Action);
}

export async function listAuthors(db: Db): Promise<string[]> {
  const all = sql`select distinct author from ${actionParts} order by 1 limit ${LISTED.authors}`;
  return (await rowsOf<{ author: string }>(db, all)).map(({ author }) => author);
}

function idsOf({ id, shopId, categoryId, importId, author, field, before, limit }: ActionSearch): SQL {
  const columns = field && sql`${sql.param(columnsOfField(field))}::text[]`;
  const ofShop = sql`select r.action_id from ${revisions} r where r.shop_id = ${shopId}::bigint`;
  const conditions = [
    sql`true`,
    id && sql`p.id = ${id}::bigint`,
    importId && sql`p.id = (select action_id from ${imports} where id = ${importId}::bigint)`,
    before && sql`p.id < ${before}::bigint`,
    author !== undefined && sql`lower(p.author) = lower(${author})`,
    shopId
      ? sql`p.id in (${ofShop} and ${columns ? sql`r.after ?| ${columns}` : sql`true`})`
      : columns && sql`p.columns && ${columns}`,
    categoryId &&
      sql`p.id in (select action_id from ${actionEffects} e where ${OF_CATEGORY} and e.content ->> 'id' = ${categoryId})`,
  ].filter((condition) => typeof condition === 'object');
  return sql`select distinct p.id from ${actionParts} p where ${sql.join(conditions, sql` and `)} order by p.id desc limit ${limit}`;
}
