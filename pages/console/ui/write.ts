import { ApiError, type Operation, request } from '../../shared/api.js';
import { recheck } from './recheck.js';
import { refreshAll } from './use-live-query.js';

/** For an undo or the deletion of a category, which take as long as their shops need. */
export const LONG_WRITE_MS = 600_000;

/** Runs a mutation, and then the page's live queries. One that may or may not have been made throws OUTCOME_UNKNOWN. */
export async function write<Data, Variables>(
  operation: Operation<Data, Variables>,
  variables: NoInfer<Variables>,
  timeoutMs?: number,
): Promise<Data> {
  try {
    const data = await request(operation, variables, undefined, timeoutMs);
    refreshAll();
    return data;
  } catch (error) {
    if (hasCode(error, 'CONFLICT', 'NOT_FOUND')) refreshAll();
    if (!mayHaveBeenMade(error)) throw error;
    recheck();
    const message = 'The server did not confirm this change, so it may or may not have been made.';
    throw new ApiError({ message, extensions: { code: 'OUTCOME_UNKNOWN' } });
  }
}

function mayHaveBeenMade(error: unknown): boolean {
  if (error instanceof ApiError && error.isInResult) return true;
  return hasCode(error, 'UNREACHABLE', 'OUTCOME_UNKNOWN', 'INTERNAL_SERVER_ERROR');
}

export function hasCode(error: unknown, ...codes: string[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}
