import { useEffect, useState } from 'preact/hooks';

export type Params = Record<string, string | undefined>;

/** What the hash says, as in `#history?import=7`. */
export interface Route {
  tab: string;
  params: Params;
}

export function currentRoute(): Route {
  const [, tab = '', query] = /^#?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { tab: tab || 'shops', params: Object.fromEntries(new URLSearchParams(query)) };
}

/** Empty parameters are left out. */
export function hashOf(tab: string, params: Params = {}): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `#${tab}?${new URLSearchParams(given)}` : `#${tab}`;
}

/** Changes some parameters of the current tab. `replace` is for steps too small for the Back button. */
export function setParams(changes: Params, { replace = false } = {}): void {
  const { tab, params } = currentRoute();
  const hash = hashOf(tab, { ...params, ...changes });
  if (hash === location.hash) return;
  history[replace ? 'replaceState' : 'pushState'](null, '', hash);
  dispatchEvent(new Event('hashchange'));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = (): void => setRoute(currentRoute());
    update();
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return route;
}
