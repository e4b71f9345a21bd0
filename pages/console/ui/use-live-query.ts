import { useEffect } from 'preact/hooks';
import type { Operation } from '../../shared/api.js';
import { type QueryState, useQuery } from '../../shared/use-query.js';
import { createStore, useStore } from './store.js';

const refreshes = createStore(0);

/** Runs every live query on the page again. */
export function refreshAll(): void {
  refreshes.set(refreshes.get() + 1);
}

/** A number that changes with each `refreshAll`. */
export function useRefreshes(): number {
  return useStore(refreshes);
}

/** A query that runs again after each write from this page, and after signing in anew. */
export function useLiveQuery<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables> | undefined,
): QueryState<Data, Variables> {
  const query = useQuery(operation, variables);
  useEffect(() => refreshes.subscribe(query.reload), []);
  return query;
}
