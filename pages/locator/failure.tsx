import { createContext, type VNode } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import type { ApiError, Operation } from '../shared/api.js';
import { words } from '../shared/language.js';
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

/** The API's own messages are for programmers, and in English. */
const EXPLANATIONS: Record<string, 'notPublic' | 'unreachable' | 'notUnderstood'> = {
  UNAUTHENTICATED: 'notPublic',
  UNREACHABLE: 'unreachable',
  BAD_USER_INPUT: 'notUnderstood',
};

export function Failure({ error }: { error: ApiError }): VNode {
  const { retry } = useContext(Attempts);
  return (
    <div class="message" role="alert">
      <strong>{words.failed}</strong>
      <p>{words[EXPLANATIONS[error.code] ?? 'unavailable']}</p>
      {!['UNAUTHENTICATED', 'BAD_USER_INPUT'].includes(error.code) && (
        <button type="button" onClick={retry}>
          {words.tryAgain}
        </button>
      )}
    </div>
  );
}

export function Loading(): VNode {
  return (
    <p class="message" role="status">
      {words.loading}
    </p>
  );
}
