import { and, getTableColumns, type SQL, sql } from 'drizzle-orm';
import { BreakwaterError, overLimit, quote } from '../base/errors.js';
import type { Db } from '../db/database.js';
import { signedBy } from './author.js';
import { ACTION_ID } from './history/actions.js';
import type { ShopEdit } from './inputs.js';
import { MAX_ATTRIBUTES_LENGTH } from './rules.js';
import { MAX_CATEGORIES_PER_SHOP } from './shop-fields.js';
import { type Shop, shops } from './tables.js';

/** The shops of one write: by the database's id, the id that a message gives for it. */
export type ChosenShops = ReadonlyMap<string, string>;

/** A row that a write returns, with the action that the write is. */
type Written<Row> = Row & { actionId: string };

/** Something that each shop must meet, and the error for one that does not. */
interface Condition {
  holds: SQL;
  error(id: string, version: number): BreakwaterError;
}

/** Always true. It tells a trigger to remember the shop, so that no import brings it back. */
const KEEP_DELETED = sql`set_config('breakwater.keep_deleted', 'on', true) = 'on'`;
const NOTHING_CHANGED = 'Nothing was changed.';

/** Updates all of the shops in one statement, or throws. */
export async function updateAll(
  db: Db,
  chosen: ChosenShops,
  edit: ShopEdit,
  expectedVersion: number | null,
  author: string,
): Promise<Written<Shop>[]> {
  const categoryIds = editedCategories(edit);
  const attributes = editedAttributes(edit);
  const conditions = [
    ...atVersion(expectedVersion),
    ...(categoryIds ? [fewEnough(categoryIds)] : []),
    ...(attributes ? [smallEnough(attributes)] : []),
  ];
  const rows = await db
    .update(shops)
    // The trigger raises the version if anything differs. Naming it keeps an empty update valid.
    .set({ categoryIds, attributes, ...edit.columns, version: sql`${shops.version}` })
    .where(allOrNone(chosen, conditions))
    .returning({ ...getTableColumns(shops), ...signedBy(author), actionId: ACTION_ID });
  return rows.length === chosen.size ? rows : explain(db, chosen, conditions);
}

/** Deletes all of the shops in one statement, or throws. */
export async function deleteAll(
  db: Db,
  chosen: ChosenShops,
  expectedVersion: number | null,
  author: string,
): Promise<Written<Pick<Shop, 'id'>>[]> {
  const conditions = atVersion(expectedVersion);
  const rows = await db
    .delete(shops)
    .where(and(allOrNone(chosen, conditions), KEEP_DELETED))
    .returning({ id: shops.id, ...signedBy(author), actionId: ACTION_ID });
  return rows.length === chosen.size ? rows : explain(db, chosen, conditions);
}

const isChosen = (chosen: ChosenShops): SQL =>
  sql`${shops.id} = any(${sql.param([...chosen.keys()])}::bigint[])`;

/** It locks the shops before any is written, in one order, so that two of these cannot deadlock. */
function allOrNone(chosen: ChosenShops, conditions: Condition[]): SQL {
  const ready = and(isChosen(chosen), ...conditions.map(({ holds }) => holds));
  return sql`${isChosen(chosen)} and ${chosen.size} =
    (select count(*) from (select from ${shops} where ${ready} order by id for no key update) locked)`;
}

/** For a write that changed nothing. Throws for the first shop that stood in its way. */
export async function explain(db: Db, chosen: ChosenShops, conditions: Condition[]): Promise<never> {
  const tests = conditions.map(({ holds }) => holds);
  const met = sql<boolean[]>`array[${sql.join(tests, sql`, `)}]::boolean[]`;
  const rows = await db
    .select({ id: shops.id, version: shops.version, met })
    .from(shops)
    .where(isChosen(chosen));
  const byId = new Map(rows.map((row) => [String(row.id), row]));
  for (const [id, shownId] of chosen) {
    const row = byId.get(id);
    if (!row)
      throw new BreakwaterError(
        'NOT_FOUND',
        `There is no shop with the id ${quote(shownId)}. ${NOTHING_CHANGED}`,
      );
    const unmet = conditions[row.met.indexOf(false)];
    if (unmet) throw unmet.error(quote(shownId), row.version);
  }
  throw new BreakwaterError(
    'CONFLICT',
    `Another write changed a shop at the same moment. ${NOTHING_CHANGED}`,
  );
}

export function atVersion(expected: number | null): Condition[] {
  if (expected === null) return [];
  const error = (_id: string, version: number): BreakwaterError =>
    new BreakwaterError('CONFLICT', `Expected version ${expected}, but the shop is at version ${version}.`);
  return [{ holds: sql`${shops.version} = ${expected}`, error }];
}

function editedCategories({ addCategoryIds, removeCategoryIds }: ShopEdit): SQL | undefined {
  if (addCategoryIds.length + removeCategoryIds.length === 0) return undefined;
  const list = (ids: bigint[]): SQL => sql`${sql.param(ids.map(String))}::bigint[]`;
  return sql`array(
    select each.id from unnest(${shops.categoryIds} || ${list(addCategoryIds)}) with ordinality each (id, place)
    where each.id <> all(${list(removeCategoryIds)}) group by each.id order by min(place))`;
}

function editedAttributes({ mergeAttributes }: ShopEdit): SQL | undefined {
  const keys = Object.keys(mergeAttributes);
  if (keys.length === 0) return undefined;
  const removed = keys.filter((key) => mergeAttributes[key] === null);
  return sql`nullif((coalesce(${shops.attributes}, '{}') || ${JSON.stringify(mergeAttributes)}::text::jsonb)
    - array(select jsonb_array_elements_text(${JSON.stringify(removed)}::text::jsonb)), '{}')`;
}

// Plain SQL can have taken a shop past these two limits. An edit may then bring it nearer to them.

function fewEnough(categoryIds: SQL): Condition {
  return {
    holds: sql`cardinality(${categoryIds}) <= greatest(${MAX_CATEGORIES_PER_SHOP}, cardinality(${shops.categoryIds}))`,
    error: (id) =>
      overLimit(
        'categoryIds',
        `The shop ${id} would have more than ${MAX_CATEGORIES_PER_SHOP} categories. ${NOTHING_CHANGED}`,
      ),
  };
}

function smallEnough(attributes: SQL): Condition {
  return {
    holds: sql`coalesce(length(${attributes}::text), 0) <= greatest(${MAX_ATTRIBUTES_LENGTH}, length(${shops.attributes}::text))`,
    error: (id) =>
      overLimit(
        'attributes',
        `The shop ${id} would have attributes of more than ${MAX_ATTRIBUTES_LENGTH} characters. ${NOTHING_CHANGED}`,
      ),
  };
}
