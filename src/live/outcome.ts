import { hash } from 'node:crypto';
import { unavailable } from '../base/errors.js';
import { toByteString } from '../graphql/execution/byte-string.js';
import type { Interests } from './interests.js';

/** What one run of an operation came to. */
export interface Outcome {
  /** A GraphQL response, as a byte string. */
  readonly body: string;
  /** Kept in place of the body, to tell whether the next one differs. */
  readonly digest: string;
  /** Absent if the run failed in a way that a later one may not. */
  readonly interests: Interests | undefined;
}

export interface Refusal {
  readonly message: string;
  readonly extensions: object;
}

export function outcomeOf(body: string, interests?: Interests): Outcome {
  return { body, digest: hash('sha256', body, 'base64url'), interests };
}

export function failure({ message, extensions }: Refusal): Outcome {
  return outcomeOf(toByteString(JSON.stringify({ errors: [{ message, extensions }] })));
}

export const NOT_CURRENT: Outcome = failure(
  unavailable(
    'The database is unreachable, so the last answer may be out of date. A current one will follow.',
  ),
);
