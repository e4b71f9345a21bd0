import type { PGlite, QueryOptions } from '@electric-sql/pglite';
import { drizzle } from 'drizzle-orm/pglite';
import { within } from '../../base/time.js';
import type { Parameter, Pool, PoolOptions } from '../database.js';
import type { Connection, Priority, Turn } from './connection.js';
import { errorOf, type Result } from './messages.js';

/** The one method of PGlite that Drizzle runs statements with. */
type Query = (text: string, params?: unknown[], options?: QueryOptions) => Promise<Result>;

/**
 * A share of the one connection. PGlite cannot cancel a statement, so a limit frees only the caller:
 * one that was still waiting has had no effect, and one that had begun runs on.
 */
export function openPool(
  connection: Pick<Connection, 'turn'>,
  { timeout, lockTimeout, listen }: PoolOptions,
): Pool {
  async function inTurn<T>(work: (turn: Turn) => Promise<T>, priority?: Priority): Promise<T> {
    const coming = connection.turn(priority);
    // The connection is the only lock there is to wait for.
    const turn = await limited(lockTimeout ?? timeout, coming, () =>
      neverBegun(lockTimeout ? '55P03' : '57014'),
    ).catch((error) => {
      coming.then((late) => late.end()).catch(() => {});
      throw error;
    });
    try {
      return await work(turn);
    } finally {
      turn.end();
    }
  }

  // Drizzle's parsers only keep the text of a type, and a function cannot be sent to a thread.
  const queryIn =
    (turn: Turn): Query =>
    (text, params, { rowMode, parsers = {} } = {}) =>
      limited(
        timeout,
        turn.run({ text, params, rowMode, unparsed: Object.keys(parsers).map(Number) }),
        stillRunning,
      );

  const query: Query = (...args) => inTurn((turn) => queryIn(turn)(...args));
  const transaction = <T>(work: (tx: { query: Query }) => Promise<T>): Promise<T> =>
    inTurn((turn) => transact(queryIn(turn), work));

  return {
    db: drizzle({ client: { query, transaction } as unknown as PGlite }),
    // Nothing needs to listen, since only this process writes. But the follower must not wait behind a queue.
    query: async <Row>(text: string, params?: Parameter[]) =>
      (await inTurn((turn) => queryIn(turn)(text, params), listen && 'urgent')).rows as Row[],
    close: async () => {},
  };
}

async function transact<T>(query: Query, work: (tx: { query: Query }) => Promise<T>): Promise<T> {
  let open = true;
  const tx: { query: Query } = {
    query: (...args) => (open ? query(...args) : Promise.reject(new Error('The transaction has ended.'))),
  };
  try {
    await query('begin');
    const result = await work(tx);
    open = false;
    if ((await query('commit')).command !== 'COMMIT')
      throw new Error('The transaction had failed, and was rolled back.');
    return result;
  } catch (error) {
    // Not awaited, since it may be behind a slow statement. The turn lasts until it has run.
    if (open) query('rollback').catch(() => {});
    open = false;
    throw error;
  }
}

function limited<T>(ms: number | undefined, work: Promise<T>, timeout: () => Error): Promise<T> {
  return ms ? within(ms, work, timeout) : work;
}

function neverBegun(code: string): Error {
  return errorOf({ code, severity: 'ERROR', message: 'The embedded database was busy for too long.' });
}

function stillRunning(): Error {
  return errorOf({
    code: 'QUERY_TIMEOUT',
    message: 'The embedded database did not finish the statement in time.',
  });
}
