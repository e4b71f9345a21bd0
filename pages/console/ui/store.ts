import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that outlives the components that show it. */
export interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  /** Returns the function that ends the subscription. */
  subscribe(listener: () => void): () => void;
}

export function createStore<Value>(value: Value): Store<Value> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, setRenders] = useState(0);
  useLayoutEffect(() => store.subscribe(() => setRenders((renders) => renders + 1)), [store]);
  return store.get();
}
