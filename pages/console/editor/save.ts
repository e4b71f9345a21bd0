import { request } from '../../shared/api.js';
import { hasCode, write } from '../ui/write.js';
import { type Change, changesOf, inputOf, isSame } from './changes.js';
import { NEW_SHOP, type Snapshot, snapshotOf, type Values } from './draft.js';
import {
  CreateShopDocument,
  type CreateShopInput,
  ShopDocument,
  type ShopFragment,
  UpdateShopDocument,
} from './editor.generated.js';

export interface Conflict {
  kind: 'conflict';
  latest: Snapshot;
  theirs: Change[];
  yours: Change[];
}

export type Outcome = { kind: 'saved'; shop: Snapshot } | { kind: 'deleted' } | Conflict;

function saved(shop: ShopFragment | null): Outcome {
  return { kind: 'saved', shop: snapshotOf(shop as ShopFragment) };
}

export async function createShop(values: Values): Promise<Outcome> {
  const fields = changesOf(NEW_SHOP.values, values).map(({ field }) => [
    field,
    values[field as keyof Values],
  ]);
  const input = { name: '', ...Object.fromEntries(fields) } as CreateShopInput;
  return saved((await write(CreateShopDocument, { input })).createShop);
}

/** Makes the changes if the shop is still at `base`, and otherwise finds out what happened to it. */
export async function updateShop(base: Snapshot, yours: Change[]): Promise<Outcome> {
  const { id, version: expectedVersion } = base;
  try {
    return saved(
      (await write(UpdateShopDocument, { id, expectedVersion, input: inputOf(yours) })).updateShop,
    );
  } catch (error) {
    if (!hasCode(error, 'CONFLICT', 'NOT_FOUND')) throw error;
    return afterRefusal(base, yours, error);
  }
}

async function afterRefusal(base: Snapshot, yours: Change[], refusal: Error): Promise<Outcome> {
  const { shop } = await request(ShopDocument, { id: base.id });
  if (!shop) return { kind: 'deleted' };
  const latest = snapshotOf(shop);
  // The conflict is with another shop, over its external id.
  if (latest.version === base.version) throw refusal;
  const theirs = changesOf(base.values, latest.values);
  // They changed it and changed it back, or deleted it and brought it back.
  if (theirs.length === 0) return updateShop(latest, yours);
  // An earlier try got through, although its answer did not.
  const isDone = yours.every(({ path, after }) =>
    theirs.some((it) => it.path === path && isSame(it.after, after)),
  );
  return isDone ? saved(shop) : { kind: 'conflict', latest, theirs, yours };
}
