import { sql } from 'drizzle-orm';
import { BreakwaterError } from '../base/errors.js';
import { type Db, rowsOf } from '../db/database.js';
import { joinAction, newAction } from './history/actions.js';
import { categories, shops } from './tables.js';

/** Takes a category off its shops in steps, and then deletes it. All of that is one action. */
export class CategoryDeletion {
  actionId: string | undefined;
  private lastShopId = '0';

  constructor(
    private readonly id: string,
    private readonly author: string,
  ) {}

  async step(tx: Db, size: number): Promise<boolean> {
    const id = sql`${this.id}::bigint`;
    const hasIt = sql`category_ids @> array[${id}]`;
    if (!this.actionId) {
      // This counts only while the category is gone, so an undo need not take it back.
      const remembered = await rowsOf(
        tx,
        sql`insert into breakwater.deleted_categories as known
          select id, name, import_key, array(select distinct source from ${shops} where ${hasIt} and source is not null)
          from ${categories} where id = ${id}
          on conflict (id) do update set (name, import_key) = (excluded.name, excluded.import_key),
            sources = array(select distinct unnest(known.sources || excluded.sources)) returning id`,
      );
      if (remembered.length === 0) throw noCategory();
      this.actionId = await newAction(tx);
    }
    await joinAction(tx, this.actionId, this.author);
    const [{ last } = {}] = await rowsOf<{ last?: string | null }>(
      tx,
      sql`with stripped as (
          update ${shops} set category_ids = array_remove(category_ids, ${id}) where id = any(array(
            select id from ${shops} where ${hasIt} and id > ${this.lastShopId}::bigint order by id limit ${size} for no key update))
          returning id
        ) select max(id)::text as last from stripped having count(*) = ${size}`,
    );
    this.lastShopId = last ?? '0';
    // A trigger takes it off the shops that have got it meanwhile.
    if (!last) await tx.execute(sql`delete from ${categories} where id = ${id}`);
    return !last;
  }
}

/** Those that a feed must not bring back. A source that has been emptied starts afresh. */
export function deletedCategories(db: Db, source?: string): Promise<{ name: string; key: string | null }[]> {
  const ofSource = sql`${source} = any(sources) and exists (select from ${shops} where source = ${source})`;
  return rowsOf(
    db,
    sql`select name, import_key as key from breakwater.deleted_categories d
      where not exists (select from ${categories} c where c.id = d.id) and ${source === undefined ? sql`true` : ofSource}`,
  );
}

export function noCategory(): BreakwaterError {
  return new BreakwaterError('NOT_FOUND', 'There is no category with this id.');
}
