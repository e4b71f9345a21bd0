import { tabStorage } from '../tab-storage.js';
import { createStore } from '../ui/store.js';
import type { Draft } from './draft.js';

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

export function keepDraft(draft: Draft): void {
  if (Object.keys(draft.edits).length === 0) dropDraft(draft.base.id);
  else replaceDrafts(new Map(drafts.get()).set(draft.base.id, draft));
}

export function dropDraft(id: string): void {
  replaceDrafts(new Map([...drafts.get()].filter(([each]) => each !== id)));
}

export function dropAllDrafts(): void {
  replaceDrafts(new Map());
}

// Closing the tab is the one thing that drafts do not outlast.
addEventListener('beforeunload', (event) => drafts.get().size > 0 && event.preventDefault());
