import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { RepeatDetector } from '../../base/repeat-detector.js';
import type { Entry } from './entry.js';
import { PackedStore, type Store } from './packed-store.js';
import { RowRing } from './row-ring.js';
import { type AnySource, keyOf } from './source.js';

/** What an entry and its place in an LRU take beyond its value and its key. */
const ENTRY_OVERHEAD_BYTES = 220;
const TRIAL_SHARE = 1 / 16;
const RING_SHARE = 0.65;

function bytesOf({ bytes, key, dependsOn }: Entry): number {
  return bytes + 2 * key.length + 50 * (dependsOn?.length ?? 0) + ENTRY_OVERHEAD_BYTES;
}

/**
 * The memory tier, under one bound. Each source has an LRU, and packed rows a ring too.
 * The LRUs share what the ring has not filled, and the largest of them gives way.
 */
export class Memory {
  private readonly stores = new Map<AnySource, Store>();
  private readonly lrus: LRUCache<string, Entry>[] = [];
  private readonly rings: RowRing[] = [];
  /** Searches that have been seen once, by key. They can push out only each other. */
  private readonly onTrial: LRUCache<string, Entry>;
  private readonly offers: RepeatDetector;
  private readonly maxKeptBytes: number;

  constructor(maxBytes: number) {
    this.offers = new RepeatDetector(maxBytes);
    this.onTrial = new LRUCache({ maxSize: Math.ceil(maxBytes * TRIAL_SHARE), sizeCalculation: bytesOf });
    this.maxKeptBytes = Math.max(maxBytes - this.onTrial.maxSize, 1);
  }

  get entries(): number {
    return [this.onTrial, ...this.lrus, ...this.rings].reduce((sum, { size }) => sum + size, 0);
  }

  get bytes(): number {
    return this.keptBytes() + this.onTrial.calculatedSize;
  }

  /** Entries are added through `add`. */
  of(source: AnySource): Omit<Store, 'set'> {
    return this.storeOf(source);
  }

  get(source: AnySource, id: string): Entry | undefined {
    return this.storeOf(source).get(id) ?? (source.lane === 'search' ? this.endTrial(source, id) : undefined);
  }

  /** For an entry that is cheap to get again. Where there is little room, a new key must be offered twice. */
  offer(source: AnySource, entry: Entry): void {
    const store = this.storeOf(source);
    const filled = store instanceof PackedStore ? store.ring.fullness : this.keptBytes() / this.maxKeptBytes;
    if (filled < 0.9 || this.offers.isRepeat(crc32(entry.key)) || store.has(entry.id))
      this.add(source, entry);
  }

  /** A slow load does not replace what a later one has stored. */
  add(source: AnySource, entry: Entry): void {
    const store = this.storeOf(source);
    if (entry.stamp >= (store.peek(entry.id)?.stamp ?? 0)) store.set(entry.id, entry);
    while (this.keptBytes() > this.maxKeptBytes) {
      this.lrus.reduce((a, b) => (b.calculatedSize > a.calculatedSize ? b : a)).pop();
    }
  }

  addOnTrial(source: AnySource, entry: Entry): void {
    if (this.storeOf(source).has(entry.id)) this.add(source, entry);
    else this.onTrial.set(entry.key, entry);
  }

  private endTrial(source: AnySource, id: string): Entry | undefined {
    const entry = this.onTrial.peek(keyOf(source, id));
    if (entry) {
      this.onTrial.delete(entry.key);
      this.add(source, entry);
    }
    return entry;
  }

  private storeOf(source: AnySource): Store {
    const known = this.stores.get(source);
    if (known) return known;
    const lru = new LRUCache<string, Entry>({ maxSize: this.maxKeptBytes, sizeCalculation: bytesOf });
    const unclaimed = this.rings.reduce((left, ring) => left - ring.capacity, this.maxKeptBytes);
    const ring = source.packing && new RowRing(source, source.packing, unclaimed * RING_SHARE);
    const store = ring ? new PackedStore(ring, lru) : lru;
    this.lrus.push(lru);
    if (ring) this.rings.push(ring);
    this.stores.set(source, store);
    return store;
  }

  private keptBytes(): number {
    let bytes = 0;
    for (const lru of this.lrus) bytes += lru.calculatedSize;
    for (const ring of this.rings) bytes += ring.bytes;
    return bytes;
  }
}
