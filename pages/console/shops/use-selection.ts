import { useRef, useState } from 'preact/hooks';
import { request } from '../../shared/api.js';
import type { Search } from './search.js';
import { ShopIdsDocument, type ShopIdsQuery } from './shops.generated.js';

/** What one atomic mutation takes. */
export const MAX_SELECTED = 500;

export interface Selection {
  ids: ReadonlySet<string>;
  /** Adds or removes shops. Those past MAX_SELECTED are not added. */
  set(ids: Iterable<string>, selected: boolean): void;
  /** With `extend`, also all shops of the page between this one and the one toggled before. */
  toggle(id: string, page: string[], extend: boolean): void;
  /** Selects the first MAX_SELECTED matches, and no others. */
  selectMatches(): Promise<void>;
}

/** It lasts across pages. Another filter ends it, so that no action reaches shops that the list leaves out. */
export function useSelection(search: Search): Selection {
  const filter = JSON.stringify(search.filter);
  const [state, setState] = useState({ filter, ids: new Set<string>() });
  const anchor = useRef('');
  if (state.filter !== filter) setState({ filter, ids: new Set() });
  const ids = state.filter === filter ? state.ids : new Set<string>();

  function set(changed: Iterable<string>, selected: boolean): void {
    const next = new Set(ids);
    for (const id of changed) {
      if (!selected) next.delete(id);
      else if (next.size < MAX_SELECTED) next.add(id);
    }
    setState({ filter, ids: next });
  }

  return {
    ids,
    set,
    toggle(id, page, extend) {
      const ends = [
        page.indexOf(id),
        page.indexOf(extend && page.includes(anchor.current) ? anchor.current : id),
      ];
      anchor.current = id;
      set(page.slice(Math.min(...ends), Math.max(...ends) + 1), !ids.has(id));
    },
    async selectMatches() {
      const matches = await firstMatches(search);
      // A tick, Clear or another filter since then is the later wish.
      setState((current) => (current === state ? { filter, ids: matches } : current));
    },
  };
}

async function firstMatches(search: Search): Promise<Set<string>> {
  const ids: string[] = [];
  let after: string | null = null;
  do {
    const { searchShops }: ShopIdsQuery = await request(ShopIdsDocument, { ...search, after });
    ids.push(...searchShops.edges.map(({ node }) => node.id));
    after = searchShops.pageInfo.hasNextPage ? searchShops.pageInfo.endCursor : null;
  } while (after && ids.length < MAX_SELECTED);
  return new Set(ids.slice(0, MAX_SELECTED));
}
