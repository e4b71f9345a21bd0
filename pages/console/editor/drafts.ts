import { tabStorage } from '../tab-storage.js';
import { createStore } from '../ui/store.js';
import type { Draft, Values } from './draft.js';

/** By the shop's id. They outlast their forms and a reload, so that no wrong click costs any typing. */
export const drafts = createStore(storedDrafts());

function storedDrafts(): ReadonlyMap<string, Draft> {
  try {
    const stored: Draft[] = JSON.parse(tabStorage.get('drafts') ?? '[]');
    return new Map(
      stored.filter(({ base, edits }) => base.values && edits).map((draft) => [draft.base.id, draft]),
    );
  } catch {
    return new Map();
  }
}

function replaceDrafts(next: ReadonlyMap<string, Draft>): void {
  tabStorage.set('drafts', JSON.stringify([...next.values()]));
  drafts.set(next);
}

/** A try at saving a draft as a new shop, which may have made one. */
interface Creation {
  key: string;
  values: Values;
}

const creations = new Map<string, Creation | undefined>();

export function creationOf(draftId: string): Creation | undefined {
  return creations.get(draftId) ?? JSON.parse(tabStorage.get(`creation.${draftId}`) ?? 'null') ?? undefined;
}

export function setCreation(draftId: string, creation: Creation | undefined): void {
  creations.set(draftId, creation);
  tabStorage.set(`creation.${draftId}`, creation && JSON.stringify(creation));
}

export function keepDraft(draft: Draft): void {
  if (Object.keys(draft.edits).length === 0) dropDraft(draft.base.id);
  else replaceDrafts(new Map(drafts.get()).set(draft.base.id, draft));
}

export function dropDraft(id: string): void {
  setCreation(id, undefined);
  replaceDrafts(new Map([...drafts.get()].filter(([each]) => each !== id)));
}

export function dropAllDrafts(): void {
  for (const id of drafts.get().keys()) setCreation(id, undefined);
  replaceDrafts(new Map());
}

// Closing the tab is the one thing that drafts do not outlast.
addEventListener('beforeunload', (event) => drafts.get().size > 0 && event.preventDefault());
