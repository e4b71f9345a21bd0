import { sql } from 'drizzle-orm';
import { BreakwaterError } from '../../base/errors.js';
import { type Db, rowsOf } from '../../db/database.js';
import { isId } from '../validation.js';
import { ACTION_ID, joinAction, undoneAt } from './actions.js';
import { judge, lockShops, type ShopChange, type UndoScope } from './judge.js';
import { actionEffects, actionParts, imports, revisions, undos } from './tables.js';
import { takeBack } from './take-back.js';
import { undoEffects } from './undo-effects.js';

const KEPT_LISTED = 1000;

export type UndoTarget = { actionId: string } | { importId: string } | { revisionId: string };

export interface UndoTotals {
  /** Shops that the action had added, changed and deleted, and that are now as before it. */
  removed: number;
  reverted: number;
  restored: number;
  /** Shops that were left as they are, because they have changed since. */
  kept: number;
  /** The first of those. */
  keptShops: { id: string; name: string | null }[];
  /** Categories that were left, because they are in use or have changed since. */
  keptCategories: number;
}

interface Found extends UndoScope {
  /** The action that the undo is. */
  id: string;
  wasUndone: boolean;
  /** Set if the action is itself an undo, whose target then stands again. */
  undoes: string | null;
}

const TOTAL_OF = { CREATED: 'removed', UPDATED: 'reverted', DELETED: 'restored' } as const;

/**
 * Undoes an action, or one revision of it, newest first. Call `step` until it gives true, in one READ COMMITTED
 * transaction or in one for each step. It marks the revisions that it has undone, so another can finish its work.
 */
export class Undo {
  readonly totals: UndoTotals = {
    removed: 0,
    reverted: 0,
    restored: 0,
    kept: 0,
    keptShops: [],
    keptCategories: 0,
  };
  /** From 0 to 1. */
  progress = 0;
  /** Those of the last step. */
  changes: ShopChange[] = [];
  private found: Found | undefined;
  /** The newest revision that no step has come to. */
  private next: bigint | undefined;
  private hasUndoneAny = false;

  constructor(
    private readonly target: UndoTarget,
    private readonly author: string | undefined,
  ) {}

  /** The action that it is, once it has begun. */
  get actionId(): string | undefined {
    return this.found?.id;
  }

  /** Goes through at most `size` revisions. */
  async step(tx: Db, size: number): Promise<boolean> {
    const found = await this.enter(tx);
    const newest = this.next ?? BigInt(found.last);
    const { oldest, count } = await lockShops(tx, found, newest, size);
    // A statement of its own, which sees every edit that the locks had to wait for.
    this.changes = await judge(tx, found, oldest, newest);
    await takeBack(tx, found, this.changes);
    await this.mark(tx, found);

    this.next = oldest - 1n;
    const isDone = count < size;
    const [first, last] = [Number(found.first), Number(found.last)];
    this.progress = isDone ? 1 : (last - Number(this.next)) / (last - first + 1);
    if (isDone) await this.finish(tx, found);
    return isDone;
  }

  private async enter(tx: Db): Promise<Found> {
    // Pruning stays away meanwhile, so that an action is undone whole or not at all.
    await tx.execute(sql`select pg_advisory_xact_lock_shared(hashtext('breakwater.history'))`);
    this.found ??= await begin(tx, this.target);
    const { id, actionId, asImport } = this.found;
    await joinAction(tx, id, this.author);
    // Two undos of one action take turns, as do an import and the undoing of one.
    const turn = asImport ? 'breakwater.import' : `breakwater.undo ${actionId}`;
    // What takes back an import is no edit, and leaves no trace in what imports remember.
    const setting = asImport ? 'breakwater.importing' : 'breakwater.keep_deleted';
    await tx.execute(
      sql`select pg_advisory_xact_lock(hashtext(${turn})), set_config(${setting}, 'on', true)`,
    );
    return this.found;
  }

  private async mark(tx: Db, { undoes }: Found): Promise<void> {
    const { totals, changes } = this;
    const [undone, left]: [ShopChange[], ShopChange[]] = [[], []];
    for (const change of changes) {
      const { shopId: id, name, kind, obstacle } = change;
      (obstacle && obstacle !== 'needless' ? left : undone).push(change);
      if (!obstacle) totals[TOTAL_OF[kind]]++;
      else if (obstacle === 'needless' || (obstacle === 'deleted' && kind === 'CREATED')) continue;
      else if (++totals.kept <= KEPT_LISTED) totals.keptShops.push({ id, name });
    }
    this.hasUndoneAny ||= undone.length > 0;
    // Of a shop that is left, only the first revision is marked, so that marks count shops.
    const marked = [undone.flatMap((each) => each.revisions), left.map((each) => each.revisions[0])];
    for (const [index, ids] of marked.entries()) {
      if (ids.length === 0) continue;
      await tx.execute(
        sql`update ${revisions} set undone = ${index === 0} where id = any(${sql.param(ids)}::bigint[])`,
      );
    }
    if (!undoes || undone.length === 0) return;
    await tx.execute(sql`with redone as (update ${undos} set is_in_force = false where undoes = ${undoes}::bigint)
      update ${revisions} set undone = null where action_id = ${undoes}::bigint and undone
        and shop_id = any(${sql.param(undone.map(({ shopId }) => shopId))}::bigint[])`);
  }

  private async finish(tx: Db, { id, actionId, isOneRevision, wasUndone, undoes }: Found): Promise<void> {
    const { totals } = this;
    const ofAction = sql`${actionId}::bigint`;
    if (isOneRevision) {
      await tx.execute(sql`update ${undos} set is_in_force = true where id = ${id}::bigint
        and (select sum(shops) = 1 and count(*) = 1 from ${actionParts} where id = ${ofAction})`);
      return;
    }
    const effects = await undoEffects(tx, actionId);
    totals.keptCategories = effects.kept;
    const isAnyKept = totals.kept + effects.kept > 0;
    if (!this.hasUndoneAny && effects.undone === 0) {
      if (isAnyKept) return;
      if (wasUndone)
        throw new BreakwaterError('CONFLICT', `This ${nounOf(this.target)} has been undone already.`);
    }
    await tx.execute(sql`update ${undos} set is_in_force = (id = ${id}::bigint)
      where id = ${id}::bigint or undoes = ${undoes}::bigint`);
    if (undoes)
      await tx.execute(sql`update ${actionEffects} set undone = null where action_id = ${undoes}::bigint`);
  }
}

function nounOf(target: UndoTarget): string {
  return 'actionId' in target ? 'action' : 'importId' in target ? 'import' : 'revision';
}

async function begin(tx: Db, target: UndoTarget): Promise<Found> {
  const [given] = Object.values(target) as [string];
  const id = sql`${isId(given) ? given : null}::bigint`;
  const isOneRevision = 'revisionId' in target;
  const actionId =
    'actionId' in target
      ? id
      : sql`(select action_id from ${isOneRevision ? revisions : imports} where id = ${id})`;
  const [first, last] = isOneRevision ? [id, id] : [sql`min(first_revision)`, sql`max(last_revision)`];
  const [found] = await rowsOf<Omit<Found, 'isOneRevision'>>(
    tx,
    sql`with found as (
        select ${ACTION_ID} as id, a.id::text as "actionId", a.first::text, a.last::text, own.undoes::text,
          ${undoneAt(sql`a.id`)} is not null as "wasUndone",
          ${!isOneRevision} and coalesce(own.as_import, exists (select from ${imports} where action_id = a.id)) as "asImport"
        from (select id, ${first} as first, ${last} as last from ${actionParts} where id = ${actionId} group by id) a
        left join ${undos} own using (id)
      ), begun as (
        insert into ${undos} (id, undoes, as_import) select id::bigint, "actionId"::bigint, "asImport" from found
      ) table found`,
  );
  if (found) return { ...found, isOneRevision };
  throw new BreakwaterError(
    'NOT_FOUND',
    `There is no ${nounOf(target)} with this id, or it is older than history goes.`,
  );
}
