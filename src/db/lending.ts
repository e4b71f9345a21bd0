import type { ChildProcess } from 'node:child_process';
import type { Database } from './database.js';
import { connectPostgres, type PostgresOptions } from './postgres.js';

/** How a child process reaches its parent's database. */
export type Loan = { url: string; options: PostgresOptions } | 'embedded';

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
