import { setTimeout as sleep } from 'node:timers/promises';
import type { PGlite } from '@electric-sql/pglite';
import { drizzle } from 'drizzle-orm/pglite';
import type { Database, Db } from '../db/database.js';

/** What a query takes on a database across a network. */
const LATENCY_MS = 5;
const SHOP_READ = /^select .* from "shops" where "shops"."id"/;

/** Stands between the contenders and the embedded database. It counts their reads of shops, and can hold up replies. */
export class Probe {
  readonly database: Database;
  readonly db: Db;
  queries = 0;
  peakInFlight = 0;
  /** Runs after Postgres has answered a read, and before the reader hears of it. */
  beforeReply: (() => Promise<void>) | undefined;
  private inFlight = 0;

  constructor(embedded: Database) {
    const pool = embedded.open({ connections: 1 });
    const client = (pool.db as Db & { $client: PGlite }).$client;
    const query: PGlite['query'] = (text, ...rest) =>
      SHOP_READ.test(text) ? this.watch(() => client.query(text, ...rest)) : client.query(text, ...rest);
    this.db = drizzle({ client: { query } as PGlite });
    this.database = { ...embedded, open: () => ({ ...pool, db: this.db }) };
  }

  reset(): void {
    this.queries = 0;
    this.peakInFlight = 0;
  }

  private async watch<T>(query: () => Promise<T>): Promise<T> {
    this.queries++;
    this.peakInFlight = Math.max(this.peakInFlight, ++this.inFlight);
    try {
      await sleep(LATENCY_MS);
      const result = await query();
      await this.beforeReply?.();
      return result;
    } finally {
      this.inFlight--;
    }
  }
}
