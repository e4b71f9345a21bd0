import { sql } from 'drizzle-orm';
import { BreakwaterError, overloaded, unavailable } from '../base/errors.js';
import type { Cache } from '../cache/index.js';
import { type Database, type Db, withConnection } from '../db/database.js';
import { outageOf, sqlState } from '../db/errors.js';
import { brokenReference } from './references.js';

const LOCK_NOT_AVAILABLE = '55P03';
const STATEMENT_MS = 60_000;
const MAX_WAITING = 100;
/** The shops of one step. On the embedded database, reads wait for each. */
export const STEP_SHOPS = { server: 5000, embedded: 100 };

/** Changes at most `size` shops, and gives whether the write is complete. */
export type Step = (tx: Db, size: number) => Promise<boolean>;

/**
 * Runs the writes that may change any number of shops, and so have no deadline. They take turns, on a connection of
 * their own. Each is one transaction, except on the embedded database, whose only connection is free between steps.
 */
export class LongWrites {
  private last: Promise<unknown> = Promise.resolve();
  private waiting = 0;

  constructor(
    private readonly database: Database,
    private readonly cache: Cache,
  ) {}

  /** Resolves once no node can serve older data. */
  async run(step: Step): Promise<void> {
    if (this.waiting >= MAX_WAITING) throw overloaded('Too many large writes are waiting for their turn.');
    this.waiting++;
    const written = this.last.then(() => this.write(step)).finally(() => this.waiting--);
    this.last = written.catch(() => {});
    await written.finally(() => this.cache.settle());
  }

  private async write(step: Step): Promise<void> {
    const { embedded } = this.database;
    let isPartWritten = false;
    const steps = async (tx: Db): Promise<boolean> => {
      if (embedded) return step(tx, STEP_SHOPS.embedded);
      // While it waits for one lock, it holds all its others.
      await tx.execute(sql`set local lock_timeout = '3s'`);
      while (!(await step(tx, STEP_SHOPS.server)));
      return true;
    };
    const transactions = async (db: Db): Promise<void> => {
      while (!(await db.transaction(steps))) isPartWritten = true;
    };
    await withConnection(this.database, transactions, STATEMENT_MS).catch((error: unknown) => {
      throw explained(error, isPartWritten);
    });
  }
}

function explained(cause: unknown, isPartWritten: boolean): unknown {
  const outage = outageOf(cause);
  if (cause instanceof BreakwaterError) return cause;
  const refusal = brokenReference(cause);
  if (refusal) return refusal;
  if (isPartWritten || outage === 'interrupted') {
    const message = 'The database did not confirm the write, which may have committed. Repeating it is safe.';
    return new BreakwaterError('OUTCOME_UNKNOWN', message, { cause });
  }
  if (sqlState(cause) === LOCK_NOT_AVAILABLE)
    return unavailable('Another transaction holds a lock that this write needs. Nothing was written.', cause);
  return outage ? unavailable('The database did not answer. Nothing was written.', cause) : cause;
}
