export interface Change {
  seq: number;
  /** Null means everything. */
  keys: string[] | null;
  deleted: boolean;
}

/** For every key, the number below which a stamp is out of date. It may overestimate, never the reverse. */
export class Floors {
  /** The last change number seen. */
  applied = 0;
  /** The floor of every key that is not in the map. */
  horizon = 0;
  /** Oldest change first. */
  private readonly changed = new Map<string, number>();

  constructor(private readonly capacity: number = 100_000) {}

  of(key: string): number {
    return this.changed.get(key) ?? this.horizon;
  }

  apply({ seq, keys }: Change): void {
    if (keys === null) {
      this.changed.clear();
      this.horizon = seq;
    }
    for (const key of keys ?? []) {
      this.changed.delete(key);
      this.changed.set(key, seq);
    }
    if (this.changed.size > this.capacity) this.forgetOldest();
    this.applied = seq;
  }

  /** Undefined when some of them have been forgotten. */
  keysChangedAfter(stamp: number): string[] | undefined {
    if (stamp < this.horizon) return undefined;
    const keys: string[] = [];
    for (const [key, seq] of this.changed) if (seq > stamp) keys.push(key);
    return keys;
  }

  /** A tenth at a time, because finding the first key of a Map gets slow after many deletes. */
  private forgetOldest(): void {
    for (const [key, seq] of this.changed) {
      if (this.changed.size <= this.capacity * 0.9) return;
      this.changed.delete(key);
      this.horizon = seq;
    }
  }
}
