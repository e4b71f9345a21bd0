const WINDOW_MS = 100;

/**
 * Limits how often one key is loaded. A key over the limit waits for the next window instead
 * of failing, and all its readers then share one load. Only this window's keys are kept.
 */
export class Pacer {
  private readonly loads = new Map<string, number>();
  private readonly perWindow: number;
  private readonly windowMs: number;
  private windowEnd = 0;

  constructor(perSecond: number) {
    this.perWindow = Math.ceil((perSecond * WINDOW_MS) / 1000);
    this.windowMs = (this.perWindow * 1000) / perSecond;
  }

  count(key: string): void {
    const now = performance.now();
    if (now >= this.windowEnd) {
      this.loads.clear();
      this.windowEnd = now + this.windowMs;
    }
    this.loads.set(key, (this.loads.get(key) ?? 0) + 1);
  }

  /** Milliseconds until `key` may be loaded again. */
  delay(key: string): number {
    if ((this.loads.get(key) ?? 0) < this.perWindow) return 0;
    return Math.max(Math.ceil(this.windowEnd - performance.now()), 0);
  }
}
