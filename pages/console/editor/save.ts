import { request } from '../../shared/api.js';
import { RevisionsDocument } from '../history/history.generated.js';
import { hasCode, write } from '../ui/write.js';
import { type Change, changesOf, includesAll, inputOf } from './changes.js';
import { type Draft, NEW_SHOP, type Snapshot, snapshotOf, type Values, valuesOf } from './draft.js';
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

/**
 * Saves the draft of a deleted shop as a new one. A shop's `timeZone` reads the same whether it was set or
 * follows the location, and only its deletion in the history tells which. The second must not become the first.
 */
export async function createCopy(draft: Draft): Promise<Outcome> {
  const values = valuesOf(draft);
  if ('timeZone' in draft.edits || draft.base.values.location === null) return createShop(values);
  const { revisions } = await request(RevisionsDocument, { shopId: draft.base.id, first: 1 });
  const last = revisions?.edges[0]?.node;
  const zone = last?.changes.find(({ field }) => field === 'timeZone');
  return createShop({ ...values, timeZone: zone?.[last?.kind === 'DELETED' ? 'before' : 'after'] ?? null });
}

export function explainFailure(error: Error, isNew: boolean): Error {
  if (!hasCode(error, 'OUTCOME_UNKNOWN')) return new Error(`Not saved. ${error.message}`);
  const advice = isNew ? 'Search for the shop before you save again.' : 'It is safe to save again.';
  return new Error(`${error.message} What you typed is kept. ${advice}`);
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
  return includesAll(theirs, yours) ? saved(shop) : { kind: 'conflict', latest, theirs, yours };
}
