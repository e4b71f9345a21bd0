const COUNTERS = 1024;
const MAX_HOT_KEYS = 100;
const HOT_READS_PER_SECOND = 5;

export interface HotKey {
  key: string;
  readsPerSecond: number;
}

/**
 * Finds the most read keys with a fixed number of counters (the Misra-Gries method). A key
 * with more than a thousandth of all reads always has one, and counts are never too high.
 */
export class HotKeys {
  private readonly counters = new Map<string, { count: number }>();
  private hot: HotKey[] = [];

  record(key: string): void {
    const counter = this.counters.get(key);
    if (counter) counter.count++;
    else if (this.counters.size < COUNTERS) this.counters.set(key, { count: 1 });
    else this.reduce((count) => count - 1);
  }

  /** Call once a second. Halving the counts settles each at twice the key's rate. */
  tick(): void {
    this.reduce((count) => count / 2);
    this.hot = Array.from(this.counters, ([key, { count }]) => ({ key, readsPerSecond: Math.round(count) }))
      .filter(({ key, readsPerSecond }) => readsPerSecond >= HOT_READS_PER_SECOND && key.includes(':'))
      .sort((a, b) => b.readsPerSecond - a.readsPerSecond)
      .slice(0, MAX_HOT_KEYS);
  }

  /** Hottest first, as of the last tick. */
  list(): readonly HotKey[] {
    return this.hot;
  }

  private reduce(next: (count: number) => number): void {
    for (const [key, counter] of this.counters) {
      counter.count = next(counter.count);
      if (counter.count < 1) this.counters.delete(key);
    }
  }
}
