import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { Sightings } from '../../base/sightings.js';
import type { Entry } from './entry.js';
import type { AnySource } from './source.js';

/** What a decoded entry and its place in the LRU take beyond the length of its JSON. */
const ENTRY_OVERHEAD_BYTES = 500;

/**
 * The memory tier: an LRU for each source, under one bound. The largest gives way, so a flood
 * of searches cannot push out all the rows, nor the rows a few categories.
 */
export class Memory {
  private readonly sources = new Map<AnySource, LRUCache<string, Entry>>();
  private readonly offers: Sightings;

  constructor(private readonly maxBytes: number) {
    this.offers = new Sightings(maxBytes);
  }

  get entries(): number {
    return this.total('size');
  }

  get bytes(): number {
    return this.total('calculatedSize');
  }

  /** By id. Entries are added through `add`. */
  of(source: AnySource): LRUCache<string, Entry> {
    let entries = this.sources.get(source);
    if (!entries) {
      entries = new LRUCache({
        maxSize: this.maxBytes,
        sizeCalculation: (entry) => entry.size + 2 * entry.key.length + ENTRY_OVERHEAD_BYTES,
      });
      this.sources.set(source, entries);
    }
    return entries;
  }

  /** For an entry that is cheap to get again. When memory is nearly full, a new key must be offered twice. */
  offer(source: AnySource, entry: Entry): void {
    const hasRoom = this.bytes < this.maxBytes * 0.9;
    if (hasRoom || this.offers.isRepeat(crc32(entry.key)) || this.of(source).has(entry.id))
      this.add(source, entry);
  }

  /** A slow load does not replace what a later one has stored. */
  add(source: AnySource, entry: Entry): void {
    const entries = this.of(source);
    if (entry.stamp >= (entries.peek(entry.id)?.stamp ?? 0)) entries.set(entry.id, entry);
    while (this.bytes > this.maxBytes) {
      [...this.sources.values()].reduce((a, b) => (b.calculatedSize > a.calculatedSize ? b : a)).pop();
    }
  }

  private total(measure: 'size' | 'calculatedSize'): number {
    let total = 0;
    for (const entries of this.sources.values()) total += entries[measure];
    return total;
  }
}
