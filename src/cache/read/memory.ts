import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { Sightings } from '../../base/sightings.js';
import type { Entry } from './entry.js';
import { type AnySource, keyOf } from './source.js';

/** What an entry and its place in an LRU take beyond its value and its key. */
const ENTRY_OVERHEAD_BYTES = 220;
const TRIAL_SHARE = 1 / 16;

function bytesOf({ bytes, key, dependsOn }: Entry): number {
  return bytes + 2 * key.length + 50 * (dependsOn?.length ?? 0) + ENTRY_OVERHEAD_BYTES;
}

/**
 * The memory tier: an LRU for each source, under one bound. The largest gives way, so searches
 * cannot push out all the rows, nor the rows a few categories.
 */
export class Memory {
  private readonly sources = new Map<AnySource, LRUCache<string, Entry>>();
  /** Searches that have been seen once, by key. They can push out only each other. */
  private readonly onTrial: LRUCache<string, Entry>;
  private readonly offers: Sightings;
  private readonly maxKeptBytes: number;

  constructor(maxBytes: number) {
    this.offers = new Sightings(maxBytes);
    this.onTrial = new LRUCache({ maxSize: Math.ceil(maxBytes * TRIAL_SHARE), sizeCalculation: bytesOf });
    this.maxKeptBytes = Math.max(maxBytes - this.onTrial.maxSize, 1);
  }

  get entries(): number {
    return this.total('size') + this.onTrial.size;
  }

  get bytes(): number {
    return this.total('calculatedSize') + this.onTrial.calculatedSize;
  }

  /** By id. Entries are added through `add`. */
  of(source: AnySource): LRUCache<string, Entry> {
    let entries = this.sources.get(source);
    if (!entries) {
      entries = new LRUCache({ maxSize: this.maxKeptBytes, sizeCalculation: bytesOf });
      this.sources.set(source, entries);
    }
    return entries;
  }

  get(source: AnySource, id: string): Entry | undefined {
    return (
      this.of(source).get(id) ?? (source.lane === 'search' ? this.onTrial.get(keyOf(source, id)) : undefined)
    );
  }

  /** For an entry that is cheap to get again. When memory is nearly full, a new key must be offered twice. */
  offer(source: AnySource, entry: Entry): void {
    const hasRoom = this.total('calculatedSize') < this.maxKeptBytes * 0.9;
    if (hasRoom || this.offers.isRepeat(crc32(entry.key)) || this.of(source).has(entry.id))
      this.add(source, entry);
  }

  /** A slow load does not replace what a later one has stored. */
  add(source: AnySource, entry: Entry): void {
    const entries = this.of(source);
    if (entry.stamp >= (entries.peek(entry.id)?.stamp ?? 0)) entries.set(entry.id, entry);
    while (this.total('calculatedSize') > this.maxKeptBytes) this.largest().pop();
  }

  addOnTrial(source: AnySource, entry: Entry): void {
    if (this.of(source).has(entry.id)) this.add(source, entry);
    else this.onTrial.set(entry.key, entry);
  }

  private largest(): LRUCache<string, Entry> {
    return [...this.sources.values()].reduce((a, b) => (b.calculatedSize > a.calculatedSize ? b : a));
  }

  private total(measure: 'size' | 'calculatedSize'): number {
    let total = 0;
    for (const entries of this.sources.values()) total += entries[measure];
    return total;
  }
}
