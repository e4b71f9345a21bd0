import { useEffect, useRef, useState } from 'preact/hooks';
import { formatState, isVisitor, parseState, type State } from './state.js';

export type Go = (change: Partial<State>) => void;

interface Navigation {
  state: State;
  /** Adds a step that Back undoes. */
  go: Go;
  /** Changes the present step. */
  replace: Go;
  /** Leaves the address alone, for what follows from it anyway. */
  derive: Go;
}

/** A frame shares its host's history, where each step would stand between the visitor and the page before. */
const STEP = window.parent === window ? 'pushState' : 'replaceState';

const current = (): State => ({ ...parseState(location.search), listView: undefined, ...history.state });

export function useNavigation(): Navigation {
  const [state, setState] = useState(current);
  const latest = useRef(state);
  const derive: Go = (change) => {
    latest.current = { ...latest.current, ...change };
    setState(latest.current);
  };

  useEffect(() => {
    const restore = (): void => derive(current());
    addEventListener('popstate', restore);
    return () => removeEventListener('popstate', restore);
  }, []);

  function write(method: 'pushState' | 'replaceState', change: Partial<State>): void {
    derive(change);
    const { origin, camera, listView, typed } = latest.current;
    const url = new URL(location.href);
    url.search = formatState(latest.current);
    // What the address leaves out stays in this tab's history, so it lasts through a reload.
    const kept = { listView, typed, origin, ...(isVisitor(origin) && { camera }) };
    const repeats = url.href === location.href && JSON.stringify(kept) === JSON.stringify(history.state);
    history[repeats ? 'replaceState' : method](kept, '', url);
  }

  return {
    state,
    go: (change) => write(STEP, change),
    replace: (change) => write('replaceState', change),
    derive,
  };
}
