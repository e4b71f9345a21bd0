import { useEffect } from 'preact/hooks';
import type { Operation } from '../../shared/api.js';
import { type QueryState, useQuery } from '../../shared/use-query.js';
import { createStore, useStore } from './store.js';

const refreshes = createStore(0);
const changes = createStore(0);

/** Runs every live query on the page again. */
export function refreshAll(): void {
  refreshes.set(refreshes.get() + 1);
}

/** The same for a change by anyone, while what is shown stays in use. */
export function noteChange(): void {
  changes.set(changes.get() + 1);
}

/** A number that rises with each of those. */
export function useRefreshes(): number {
  return useStore(refreshes) + useStore(changes);
}

/** A query that runs again after each change to the catalogue, and after signing in anew. */
export function useLiveQuery<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables> | undefined,
): QueryState<Data, Variables> {
  const query = useQuery(operation, variables, useStore(changes));
  useEffect(() => refreshes.subscribe(query.reload), []);
  return query;
}
