import { isRowKey } from '../keys.js';

const COUNTERS = 1024;
const SAMPLES_PER_SECOND = 5000;
const MAX_HOT_KEYS = 100;
/** In samples, which on a quiet node are all its reads. Fewer could be chance. */
const HOT_PER_SECOND = 5;

export interface HotKey {
  key: string;
  readsPerSecond: number;
}

/**
 * Finds the most read keys with a fixed number of counters (the Misra-Gries method). A key
 * with more than a thousandth of the reads always has one. A busy node counts a sample of them.
 */
export class HotKeys {
  private readonly counters = new Map<string, { count: number }>();
  private hot: HotKey[] = [];
  /** How many reads each sample stands for. */
  private weight = 1;
  private untilSample = 1;
  private samples = 0;

  /** Passes over `reads` reads at once, unless one of them is due to be sampled. */
  skip(reads: number): boolean {
    if (this.untilSample <= reads) return false;
    this.untilSample -= reads;
    return true;
  }

  record(key: string): void {
    if (this.skip(1)) return;
    // The gaps vary, or a pattern in the requests could hide a key.
    this.untilSample = 1 + Math.floor(Math.random() * (2 * this.weight - 1));
    this.samples++;
    const counter = this.counters.get(key);
    if (counter) counter.count++;
    else if (this.counters.size < COUNTERS) this.counters.set(key, { count: 1 });
    else this.reduce((count) => count - 1);
  }

  /** Call once a second. Halving the counts settles each at twice the key's rate. */
  tick(): void {
    this.reduce((count) => count / 2);
    // A collection's key names nothing that could be refreshed.
    this.hot = [...this.counters]
      .filter(([key, { count }]) => count >= HOT_PER_SECOND && isRowKey(key))
      .map(([key, { count }]) => ({ key, readsPerSecond: Math.round(count * this.weight) }))
      .sort((a, b) => b.readsPerSecond - a.readsPerSecond)
      .slice(0, MAX_HOT_KEYS);
    this.weight = Math.max(Math.round((this.samples * this.weight) / SAMPLES_PER_SECOND), 1);
    this.samples = 0;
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
