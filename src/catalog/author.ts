import { type Placeholder, type SQL, sql } from 'drizzle-orm';

/**
 * For a write's RETURNING list, where it names the author until the transaction ends. History is
 * recorded after that list is computed, so the write stays one statement.
 */
export function signedBy(author: string | Placeholder): { author: SQL } {
  return { author: sql`set_config('breakwater.author', ${author}, true)` };
}

/** For the same list, in an update that serves several requests. The change to each shop is then an action of its own. */
export const AS_SEPARATE_ACTIONS = { separate: sql`set_config('breakwater.separate_actions', 'on', true)` };
