import { and, eq, ne } from 'drizzle-orm';
import { BreakwaterError } from '../base/errors.js';
import { keys } from '../catalog/keys.js';
import type { Db } from '../db/database.js';

export function keyRevoked(): BreakwaterError {
  return new BreakwaterError('UNAUTHENTICATED', 'The key that asked for this has been revoked.');
}

/** Throws unless the key may still write. A revocation then waits for this transaction, so no commit follows its answer. */
export async function holdKey(tx: Db, id: string): Promise<void> {
  const mayWrite = and(eq(keys.id, BigInt(id)), ne(keys.role, 'READER'));
  const held = await tx.select({ id: keys.id }).from(keys).where(mayWrite).for('share');
  if (held.length === 0) throw keyRevoked();
}
