import { LRUCache } from 'lru-cache';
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

  constructor(private readonly maxBytes: number) {}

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

  /** A slow load does not replace what a later one has stored. */
  add(source: AnySource, id: string, entry: Entry): void {
    const entries = this.of(source);
    if (entry.stamp >= (entries.peek(id)?.stamp ?? 0)) entries.set(id, entry);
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
