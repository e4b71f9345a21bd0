import { crc32 } from 'node:zlib';

/**
 * Remembers recent keys by their hashes, in fixed memory. A full cache asks it before taking a
 * new key, because one that is never read again would only push out one that is.
 */
export class Doorkeeper {
  private readonly slots = new Uint32Array(2 ** 15);

  /** Notes `key`, and tells whether it was noted recently. */
  hasSeen(key: string): boolean {
    const hash = crc32(key);
    const slot = hash % this.slots.length;
    const seen = this.slots[slot] === hash;
    this.slots[slot] = hash;
    return seen;
  }
}
