import { setTimeout as sleep } from 'node:timers/promises';
import { within } from '../../base/time.js';
import type { Database, Parameter, Pool } from '../../db/database.js';
import { LEASE_MS } from '../options.js';
import { CHANGES_CHANNEL } from '../sql/conventions.js';

const RECONNECT_MS = 250;
/** A sync that this node has given up on may still finish numbering a backlog, and so spare the next one. */
const STATEMENT_TIMEOUT_MS = 5 * LEASE_MS;

/**
 * The follower's own connection, which overload elsewhere cannot starve. One that fails or goes silent
 * is replaced. Postgres may have none to spare by then, so until that succeeds the node lends one.
 */
export class LogConnection {
  private own: Pool;
  private isReplacing = false;
  private closed = false;

  constructor(
    private readonly database: Database,
    private readonly borrow: () => Pool,
    private readonly onNotify: (payload: string) => void,
  ) {
    this.own = this.open();
  }

  async query<Row>(text: string, params: Parameter[]): Promise<Row[]> {
    // The embedded database is only ever busy, and has no other connection to try.
    if (this.database.embedded) return this.own.query<Row>(text, params);
    if (this.isReplacing) return inTime(this.borrow().query<Row>(text, params));
    try {
      return await inTime(this.own.query<Row>(text, params));
    } catch (error) {
      void this.replace();
      throw error;
    }
  }

  close(): Promise<void> {
    this.closed = true;
    return this.own.close();
  }

  private async replace(): Promise<void> {
    this.isReplacing = true;
    while (this.isReplacing && !this.closed) {
      void this.own.close();
      this.own = this.open();
      await inTime(this.own.query('select 1')).then(
        () => {
          this.isReplacing = false;
        },
        () => sleep(RECONNECT_MS, undefined, { ref: false }),
      );
    }
  }

  private open(): Pool {
    return this.database.open({
      connections: 1,
      // PGlite cannot cancel a statement, so a limit would only end the lease of a node that has no need of it.
      timeout: this.database.embedded ? undefined : STATEMENT_TIMEOUT_MS,
      listen: { channel: CHANGES_CHANNEL, onNotify: this.onNotify },
    });
  }
}

function inTime<T>(answer: Promise<T>): Promise<T> {
  return within(LEASE_MS, answer, () => new Error(`Postgres did not answer within ${LEASE_MS} ms`));
}
