import { useEffect } from 'preact/hooks';
import type { Operation } from '../../shared/api.js';
import { type QueryState, useQuery } from '../../shared/use-query.js';

const reloads = new Set<() => void>();

/** Runs every live query on the page again. */
export function refreshAll(): void {
  for (const reload of reloads) reload();
}

/** A query that runs again after each write from this page, and after signing in anew. */
export function useLiveQuery<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables> | undefined,
): QueryState<Data> {
  const query = useQuery(operation, variables);
  useEffect(() => {
    reloads.add(query.reload);
    return () => void reloads.delete(query.reload);
  }, []);
  return query;
}
