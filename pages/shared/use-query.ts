import { useEffect, useState } from 'preact/hooks';
import { type ApiError, type Operation, request } from './api.js';

export interface QueryState<Data, Variables = unknown> {
  /** The latest answer. It stays while the next one loads, so that a list does not flicker. */
  data: Data | undefined;
  /** The variables that `data` or `error` answers. */
  answered: Variables | undefined;
  error: ApiError | undefined;
  /** Whether `data` and `error` are still those of an earlier request. */
  loading: boolean;
  reload(): void;
}

/**
 * Runs a query whenever its variables change, and drops the answers that are overtaken. Undefined runs none.
 * When `changes` rises it runs again unnoticed: it is not `loading` meanwhile.
 */
export function useQuery<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables> | undefined,
  changes: number = 0,
): QueryState<Data, Variables> {
  const [reloads, setReloads] = useState(0);
  const asked = variables && JSON.stringify([variables, reloads]);
  const [answer, setAnswer] = useState<{
    asked?: string;
    variables?: Variables;
    changes?: number;
    data?: Data;
    error?: ApiError;
  }>({});

  const loading = asked !== undefined && asked !== answer.asked;

  /** `kept` is the data that is shown now, which a failure or an equal answer leaves in place. */
  function ask(given: Variables, kept?: Data): () => void {
    const overtaken = new AbortController();
    request(operation, given, overtaken.signal)
      .then(
        (data) => ({ data: kept && JSON.stringify(data) === JSON.stringify(kept) ? kept : data }),
        (error: ApiError) => ({ error, data: kept }),
      )
      .then((outcome) => overtaken.signal.aborted || setAnswer({ asked, variables, changes, ...outcome }));
    return () => overtaken.abort();
  }

  useEffect(() => (variables ? ask(variables) : setAnswer({})), [operation, asked]);
  // It waits for the request before it, so that steady changes cannot keep every answer from arriving.
  const isOutdated = !loading && answer.changes !== changes;
  useEffect(() => (variables && isOutdated ? ask(variables, answer.data) : undefined), [isOutdated, answer]);

  return {
    data: variables && answer.data,
    answered: answer.variables,
    error: variables && answer.error,
    loading,
    reload: () => setReloads((count) => count + 1),
  } as QueryState<Data, Variables>;
}
