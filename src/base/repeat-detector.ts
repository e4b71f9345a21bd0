const TYPICAL_ENTRY_BYTES = 1024;

/**
 * Tells what has come up lately from what is new, by its 32-bit hash. A full cache asks before it
 * keeps anything: what never repeats would push out what does, and give the collector work.
 */
export class RepeatDetector {
  private readonly hashes: Uint32Array;

  /** It remembers about as many as a cache of `cacheBytes` holds. */
  constructor(cacheBytes: number) {
    this.hashes = new Uint32Array(Math.max(Math.ceil(cacheBytes / TYPICAL_ENTRY_BYTES), 1024));
  }

  /** Notes this sighting, and returns whether an earlier one is still remembered. */
  isRepeat(hash: number): boolean {
    const slot = hash % this.hashes.length;
    const seen = this.hashes[slot] === hash;
    this.hashes[slot] = hash;
    return seen;
  }
}
