import type { ChildProcess } from 'node:child_process';
import type { Database, Loan } from './database.js';
import { connectPostgres } from './postgres.js';

export type { Loan };

/** The child connects to a server by itself. To the embedded database its statements go through this process. */
export function lend({ lendTo }: Database, child: ChildProcess): Loan {
  if (!lendTo) throw new Error('This database cannot be lent.');
  return lendTo(child);
}

/** For the child. */
export async function borrow(loan: Loan): Promise<Database> {
  if (loan !== 'embedded') return connectPostgres(loan.url, loan.options);
  return (await import('./pglite/remote.js')).parentsDatabase();
}
