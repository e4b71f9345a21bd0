import { createContext, type VNode } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import type { ApiError, Operation } from '../shared/api.js';
import { type QueryState, useQuery } from '../shared/use-query.js';

/** One "Try again" repeats every read that has failed. */
export const Attempts = createContext({ attempt: 0, retry: (): void => {} });

export function useRead<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables> | undefined,
): QueryState<Data> {
  const read = useQuery(operation, variables);
  useEffect(() => void (read.error && read.reload()), [useContext(Attempts).attempt]);
  return read;
}

const EXPLANATIONS: Record<string, string> = {
  UNAUTHENTICATED: 'This catalogue is not public, so its shops cannot be shown here.',
  UNREACHABLE: 'The server did not answer. Check your connection, or try again in a moment.',
};

export function Failure({ error }: { error: ApiError }): VNode {
  const { retry } = useContext(Attempts);
  return (
    <div class="message" role="alert">
      <strong>The shops could not be loaded</strong>
      <p>{EXPLANATIONS[error.code] ?? error.message}</p>
      {!['UNAUTHENTICATED', 'BAD_USER_INPUT'].includes(error.code) && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Loading(): VNode {
  return (
    <p class="message" role="status">
      Loading…
    </p>
  );
}
