import { useLayoutEffect, useState } from 'preact/hooks';
import { nameOf } from '../../shared/text.js';
import type { QueryState } from '../../shared/use-query.js';
import { currentRoute, setParams } from '../route.js';
import { useStore } from '../ui/store.js';
import { toast } from '../ui/toast.js';
import { useLiveQuery } from '../ui/use-live-query.js';
import { afterSave, type Draft, NEW_SHOP, type Snapshot, snapshotOf } from './draft.js';
import { drafts, dropDraft, keepDraft } from './drafts.js';
import { ShopDocument, type ShopQuery } from './editor.generated.js';
import type { Conflict, Outcome } from './save.js';

export interface Editor {
  query: QueryState<ShopQuery>;
  /** Undefined until the shop has loaded, and if there is no such shop. */
  draft: Draft | undefined;
  isDirty: boolean;
  /** The shop as the server last gave it. Null if it does not exist. */
  latest: Snapshot | null | undefined;
  conflict: Conflict | undefined;
  closeConflict(): void;
  /** Takes in how the saving of `sent` has ended. */
  settle(sent: Draft, outcome: Outcome): void;
}

export function nameIn({ values }: Snapshot): string {
  return nameOf({ name: values.name as string | null });
}

export function useEditor(id: string): Editor {
  const isNew = id === NEW_SHOP.id;
  const query = useLiveQuery(ShopDocument, isNew ? undefined : { id });
  // Unlike the query's data, it stays when the query fails.
  const [latest, setLatest] = useState<Snapshot | null | undefined>(isNew ? NEW_SHOP : undefined);
  const [conflict, setConflict] = useState<Conflict>();
  const unsaved = useStore(drafts).get(id);

  useLayoutEffect(() => {
    if (query.data) setLatest(query.data.shop && snapshotOf(query.data.shop));
  }, [query.data]);

  function settle(sent: Draft, outcome: Outcome): void {
    setConflict(outcome.kind === 'conflict' ? outcome : undefined);
    if (outcome.kind === 'deleted') setLatest(null);
    if (outcome.kind !== 'saved') return;
    const { shop } = outcome;
    const current = drafts.get().get(id) ?? sent;
    dropDraft(id);
    keepDraft(afterSave(current, sent, shop));
    toast(`Saved ${nameIn(shop)}.`);
    if (shop.id === id) setLatest(shop);
    else if (currentRoute().params.shop === id) setParams({ shop: shop.id }, { replace: true });
  }

  return {
    query,
    draft: unsaved ?? (latest ? { base: latest, edits: {} } : undefined),
    isDirty: unsaved !== undefined,
    latest,
    conflict,
    closeConflict: () => setConflict(undefined),
    settle,
  };
}
