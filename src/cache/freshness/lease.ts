import { setTimeout as sleep } from 'node:timers/promises';
import { LEASE_MS } from '../options.js';

const MAX_UNSYNCED_ROWS = 10_000;

/** Knows for how long this node's floors may be trusted, and what may be served once they may not. */
export class Lease {
  /** Set while the latest sync has failed. */
  syncIsFailing = false;
  private endsAt = Number.NEGATIVE_INFINITY;
  /** This node's own writes that answered without a sync, and so are missing from its floors. */
  private unsynced: { lastAt: number; rows: Set<string> | 'any' } | undefined;

  /** With `isOnlyWriter`, as on the embedded database, nothing changes behind this node's back. */
  constructor(
    private isOnlyWriter: boolean,
    private readonly staleIfError: number,
  ) {}

  /** Milliseconds left. Below zero it has lapsed. */
  left(now: number = performance.now()): number {
    const left = this.endsAt - now;
    return left <= 0 && this.isOnlyWriter && !this.unsynced && !this.syncIsFailing ? LEASE_MS : left;
  }

  get isHeld(): boolean {
    return this.left() > 0;
  }

  /** When the last sync that numbered changes began. */
  get renewedAt(): number {
    return this.endsAt - LEASE_MS;
  }

  /** Whether reads can be answered, verified or not. */
  get allowsReads(): boolean {
    return this.left() > -this.staleIfError;
  }

  /** Called after a sync that began at `startedAt`. */
  renew(startedAt: number): void {
    this.endsAt = startedAt + LEASE_MS;
    if (this.unsynced && this.unsynced.lastAt < startedAt) this.unsynced = undefined;
  }

  end(): void {
    this.endsAt = Number.NEGATIVE_INFINITY;
    this.isOnlyWriter = false;
  }

  /** Takes the keys of the rows that the write changed, if they are known. */
  noteUnsyncedWrite(keys: readonly string[] | 'any'): void {
    const rows = this.unsynced?.rows ?? new Set<string>();
    const isKnown = rows !== 'any' && keys !== 'any' && rows.size + keys.length <= MAX_UNSYNCED_ROWS;
    if (isKnown) for (const key of keys) rows.add(key);
    this.unsynced = { lastAt: performance.now(), rows: isKnown ? rows : 'any' };
  }

  /** Whether one of those writes may have changed this row or, without a key, the result of a query. */
  isOverwritten(rowKey: string | undefined): boolean {
    const rows = this.unsynced?.rows;
    if (rows === undefined || rows === 'any') return rows === 'any';
    return rowKey === undefined ? rows.size > 0 : rows.has(rowKey);
  }
}

/** For a program that commits on its own connection: after this, every node serves what it wrote. */
export async function waitOutLease(): Promise<void> {
  const end = performance.now() + LEASE_MS;
  while (performance.now() < end) await sleep(end - performance.now());
}
