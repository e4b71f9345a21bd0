import { eq, sql } from 'drizzle-orm';
import { BreakwaterError, quote, taken } from '../../base/errors.js';
import { type Db, rowsOf } from '../../db/database.js';
import { type Shop, shops } from '../tables.js';
import type { ShopChange } from './judge.js';
import { beforeOf, fieldOf, revisions } from './tables.js';
import { Undo } from './undo.js';

/** The shop as a revert left it, or only its id if the revert deleted it. */
export type Reverted = Shop | Pick<Shop, 'id'>;

/** Undoes one revision, or throws. */
export function revert(db: Db, revisionId: string, author: string): Promise<Reverted[]> {
  return db.transaction(async (tx) => {
    const undo = new Undo({ revisionId }, author);
    await undo.step(tx, 2);
    const change = undo.changes[0] as ShopChange;
    if (change.obstacle) throw await refusal(tx, change);
    const id = BigInt(change.shopId);
    return change.kind === 'CREATED' ? [{ id }] : tx.select().from(shops).where(eq(shops.id, id));
  });
}

async function refusal(
  tx: Db,
  { kind, obstacle, changed, revisions: [id] }: ShopChange,
): Promise<BreakwaterError> {
  if (obstacle === 'deleted') return conflict('The shop has been deleted since this revision.');
  if (obstacle === 'hidden') return conflict('The shop has been hidden since this revision.');
  if (obstacle === 'categories') return conflict('The categories that it took off have been deleted.');
  if (kind === 'DELETED' || obstacle === 'taken') {
    const [found] = await rowsOf<{ is_there: boolean; external_id: string | null }>(
      tx,
      sql`select s.id is not null as is_there, other.external_id from ${revisions} r left join ${shops} s on s.id = r.shop_id
        cross join jsonb_populate_record(s.*, ${beforeOf('r')}) was
        left join ${shops} other on (other.source, other.external_id) = (was.source, was.external_id) where r.id = ${id}::bigint`,
    );
    if (kind === 'DELETED' && found?.is_there)
      return conflict('A shop has this id again, so there is nothing to bring back.');
    if (!found?.external_id) return conflict('Another shop has a value of this one that must be unique.');
    const message = `Another shop of its source now has the externalId ${quote(found.external_id)}. Change or delete that one first.`;
    return taken('externalId', message);
  }
  const fields = [...new Set(changed.map(fieldOf))].sort();
  return new BreakwaterError(
    'CONFLICT',
    `${fields.join(', ')} ${fields.length > 1 ? 'have' : 'has'} changed since this revision. Nothing was changed.`,
    { fields: Object.fromEntries(fields.map((field) => [field, 'It has changed since this revision.'])) },
  );
}

function conflict(reason: string): BreakwaterError {
  return new BreakwaterError('CONFLICT', `${reason} Nothing was changed.`);
}
