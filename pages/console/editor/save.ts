import { request } from '../../shared/api.js';
import { RevisionsDocument } from '../history/history.generated.js';
import { hasCode, write } from '../ui/write.js';
import { type Change, changesOf, includesAll, inputOf, mergedWith } from './changes.js';
import { type Draft, NEW_SHOP, type Snapshot, snapshotOf, type Values, valuesOf } from './draft.js';
import { creationOf, setCreation } from './drafts.js';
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

/** A try that was not confirmed is repeated under its key, so it makes one shop. What was typed since is an edit of that. */
export async function createShop(draftId: string, values: Values): Promise<Outcome> {
  const earlier = creationOf(draftId);
  // `randomUUID` is missing from a page that is served over plain HTTP.
  const creation = earlier ?? { key: crypto.getRandomValues(new Uint32Array(4)).join('-'), values };
  setCreation(draftId, creation);
  let shop: Snapshot;
  try {
    shop = await sendCreation(creation.values, creation.key);
  } catch (error) {
    const hasNoShop = earlier
      ? hasCode(error, 'BAD_USER_INPUT', 'CONFLICT')
      : !hasCode(error, 'OUTCOME_UNKNOWN');
    if (hasNoShop) setCreation(draftId, undefined);
    if (hasNoShop && earlier) return createShop(draftId, values);
    throw error;
  }
  const since = changesOf(creation.values, values);
  return since.length > 0 ? updateShop(shop, since) : { kind: 'saved', shop };
}

async function sendCreation(values: Values, key: string): Promise<Snapshot> {
  const fields = changesOf(NEW_SHOP.values, values).map(({ field }) => [
    field,
    values[field as keyof Values],
  ]);
  const input = { name: '', ...Object.fromEntries(fields) } as CreateShopInput;
  return snapshotOf((await write(CreateShopDocument, { input, key })).createShop as ShopFragment);
}

/**
 * Saves the draft of a deleted shop as a new one. A shop's `timeZone` reads the same whether it was set or
 * follows the location, and only its deletion in the history tells which. The second must not become the first.
 */
export async function createCopy(draft: Draft): Promise<Outcome> {
  const values = valuesOf(draft);
  if ('timeZone' in draft.edits || draft.base.values.location === null)
    return createShop(draft.base.id, values);
  const { revisions } = await request(RevisionsDocument, { shopId: draft.base.id, first: 1 });
  const last = revisions?.edges[0]?.node;
  const zone = last?.changes.find(({ field }) => field === 'timeZone');
  return createShop(draft.base.id, {
    ...values,
    timeZone: zone?.[last?.kind === 'DELETED' ? 'before' : 'after'] ?? null,
  });
}

export function explainFailure(error: Error): Error {
  if (!hasCode(error, 'OUTCOME_UNKNOWN')) return new Error(`Not saved. ${error.message}`);
  return new Error(`${error.message} What you typed is kept. It is safe to save again.`);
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

async function afterRefusal(base: Snapshot, typed: Change[], refusal: Error): Promise<Outcome> {
  const { shop } = await request(ShopDocument, { id: base.id });
  if (!shop) return { kind: 'deleted' };
  const latest = snapshotOf(shop);
  // The conflict is with another shop, over its external id.
  if (latest.version === base.version) throw refusal;
  const theirs = changesOf(base.values, latest.values);
  const isOfCategories = ({ field }: Change): boolean => field === 'categoryIds';
  const isMerged = theirs.some(isOfCategories) && typed.some(isOfCategories);
  const yours = typed.map((change) =>
    isMerged && isOfCategories(change) ? mergedWith(change, latest.values.categoryIds as string[]) : change,
  );
  // Nothing else differs, as when they changed it and changed it back, or deleted it and brought it back.
  if (theirs.length === Number(isMerged)) return updateShop(latest, yours);
  return includesAll(theirs, yours) ? saved(shop) : { kind: 'conflict', latest, theirs, yours };
}
