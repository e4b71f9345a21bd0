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

/** Runs a query whenever its variables change, and drops the answers that are overtaken. Undefined runs none. */
export function useQuery<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables> | undefined,
): QueryState<Data, Variables> {
  const [reloads, setReloads] = useState(0);
  const asked = variables && JSON.stringify([variables, reloads]);
  const [answer, setAnswer] = useState<{
    asked?: string;
    variables?: Variables;
    data?: Data;
    error?: ApiError;
  }>({});

  useEffect(() => {
    if (!variables) return setAnswer({});
    const overtaken = new AbortController();
    request(operation, variables, overtaken.signal)
      .then(
        (data) => ({ data }),
        (error: ApiError) => ({ error }),
      )
      .then((outcome) => overtaken.signal.aborted || setAnswer({ asked, variables, ...outcome }));
    return () => overtaken.abort();
  }, [operation, asked]);

  return {
    data: variables && answer.data,
    answered: answer.variables,
    error: variables && answer.error,
    loading: asked !== undefined && asked !== answer.asked,
    reload: () => setReloads((count) => count + 1),
  } as QueryState<Data, Variables>;
}
