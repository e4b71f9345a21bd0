import { anyChangeKey, EVERYTHING, tableOf } from '../keys.js';

/** What a key takes in the map beyond its own length. */
const KEY_OVERHEAD_BYTES = 60;

/** Several lists of keys, each of which changes with all that matters. So one list that has not changed is proof enough. */
export type OneOf = readonly (readonly string[])[];

/** For every key, the stamp below which an entry is out of date. It may overestimate, never the reverse. */
export class Floors {
  /** The stamp of the last change seen. */
  applied = 0;
  /** The floors of whole tables. They rise too when one of the table's keys is forgotten. */
  private readonly tables = new Map<string, number>();
  private everything = 0;
  /** Oldest change first. */
  private readonly keys = new Map<string, number>();
  private bytes = 0;

  /** The default holds some 200,000 keys of rows with integer ids. */
  constructor(private readonly maxBytes: number = 15_000_000) {}

  of(table: string, key: string): number {
    return Math.max(this.ofTable(table), this.ofKey(key));
  }

  ofTable(table: string): number {
    return this.tables.get(table) ?? this.everything;
  }

  /** Only together with the floor of its table is this a key's floor. */
  ofKey(key: string): number {
    return this.keys.get(key) ?? 0;
  }

  ofOneOf(lists: OneOf): number {
    let lowest = Number.POSITIVE_INFINITY;
    for (const keys of lists) {
      let floor = 0;
      for (const key of keys) floor = Math.max(floor, this.ofKey(key));
      lowest = Math.min(lowest, floor);
    }
    return lowest;
  }

  apply(stamp: number, keys: readonly string[]): void {
    const changedTables = new Set<string>();
    for (const key of keys) {
      const table = tableOf(key);
      if (key === EVERYTHING) this.forgetAll(stamp);
      else if (key === table) this.tables.set(key, stamp);
      else {
        this.raise(key, stamp);
        changedTables.add(table);
      }
    }
    for (const table of changedTables) this.raise(anyChangeKey(table), stamp);
    if (this.bytes > this.maxBytes) this.forgetOldest();
    this.applied = stamp;
  }

  /** The keys of all tables. Undefined when some of this table's have been forgotten. */
  keysChangedAfter(table: string, stamp: number): string[] | undefined {
    if (stamp < this.ofTable(table)) return undefined;
    const changed: string[] = [];
    for (const [key, floor] of this.keys) if (floor > stamp) changed.push(key);
    return changed;
  }

  private raise(key: string, stamp: number): void {
    if (!this.keys.delete(key)) this.bytes += key.length + KEY_OVERHEAD_BYTES;
    this.keys.set(key, stamp);
  }

  private forgetAll(stamp: number): void {
    this.keys.clear();
    this.tables.clear();
    this.bytes = 0;
    this.everything = stamp;
  }

  /** A tenth at a time, because finding the first key of a Map gets slow after many deletes. */
  private forgetOldest(): void {
    for (const [key, floor] of this.keys) {
      if (this.bytes <= this.maxBytes * 0.9) return;
      this.keys.delete(key);
      this.bytes -= key.length + KEY_OVERHEAD_BYTES;
      const table = tableOf(key);
      this.tables.set(table, Math.max(this.ofTable(table), floor));
    }
  }
}
