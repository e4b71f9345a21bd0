import { hash } from 'node:crypto';
import { sql } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { type Db, rowsOf } from '../db/database.js';

/** Turns are a little further apart than the rate asks, since a request does not leave at the very start of its turn. */
const MARGIN = 1.05;
/** A client may ask so often in a row, and from then on has one turn in so many. */
const [CLIENT_BURST, TURNS_PER_CLIENT_TURN] = [10, 6];

export type RunStatements = <T>(work: (db: Db) => Promise<T>) => Promise<T>;

export interface Turn {
  isTaken: boolean;
  /** Until the turn begins or, if none was taken, until one is free. */
  waitMs: number;
}

/**
 * The geocoder's rate, as turns that all nodes and commands take from one row in Postgres. Only a client that has
 * not asked lately may book a turn ahead. So it goes before busy clients and `breakwater geocode`, which take free ones.
 */
export class Turns {
  readonly intervalMs: number;
  /** What this node has learnt of the next free turns, which spares Postgres a flood. */
  private nextAt = 0;
  private readonly clientsOverShare = new LRUCache<string, true>({ max: 10_000, ttl: 1 });
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly run: RunStatements,
    perSecond: number,
  ) {
    this.intervalMs = (1000 * MARGIN) / perSecond;
  }

  /** A turn that begins by `latest`, on the `performance.now()` clock. Without a client it counts against no share. */
  take(client: string | undefined, latest: number): Promise<Turn> {
    const turn = this.last.then(() => this.ask(client, latest));
    this.last = turn.catch(() => {});
    return turn;
  }

  /** Lets no turn begin for a while, as a geocoder may ask. */
  async pause(ms: number): Promise<void> {
    await this.run((db) =>
      db.execute(sql`update breakwater.geocoder_turns
        set next_at = greatest(next_at, clock_timestamp() + ${ms}::float8 * interval '1 ms') where client = ''`),
    );
  }

  private async ask(client: string | undefined, latest: number): Promise<Turn> {
    const now = performance.now();
    if (client && this.clientsOverShare.has(client))
      return { isTaken: false, waitMs: Number.POSITIVE_INFINITY };
    if (this.nextAt > Math.max(latest, now)) return { isTaken: false, waitMs: this.nextAt - now };
    const shareMs = TURNS_PER_CLIENT_TURN * this.intervalMs;
    const [row] = await this.run((db) =>
      rowsOf<{ outcome: 'taken' | 'busy' | 'over share'; wait_ms: number }>(
        db,
        sql`select * from breakwater.take_geocoder_turn(${client ? hash('sha256', client, 'base64') : null}::text,
          ${this.intervalMs}::float8, ${Math.max(latest - now, 0)}::float8, ${shareMs}::float8, ${CLIENT_BURST}::int)`,
      ),
    );
    const { outcome, wait_ms: waitMs } = row as NonNullable<typeof row>;
    const isTaken = outcome === 'taken';
    if (outcome !== 'over share') this.nextAt = performance.now() + waitMs + (isTaken ? this.intervalMs : 0);
    else this.clientsOverShare.set(client as string, true, { ttl: Math.ceil(waitMs) });
    return { isTaken, waitMs };
  }
}
