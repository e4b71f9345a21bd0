import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { RepeatDetector } from '../base/repeat-detector.js';

const MAX_BYTES = 4 * 2 ** 20;

/**
 * What has been made from documents. Once it is half full, it keeps only those that come again. A client that
 * writes its values into each document would otherwise push out the others, and fill the heap with what it pushed out.
 */
export class DocumentCache<Key extends {}, Value extends {}> extends LRUCache<Key, Value> {
  private readonly offers = new RepeatDetector(MAX_BYTES);

  constructor() {
    super({ maxSize: MAX_BYTES });
  }

  /** `name` is any text that tells this entry from others. */
  offer(key: Key, value: Value, size: number, name: string): void {
    if (this.calculatedSize < MAX_BYTES / 2 || this.offers.isRepeat(crc32(name)))
      this.set(key, value, { size });
  }
}
