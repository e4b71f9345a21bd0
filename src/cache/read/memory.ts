import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { RepeatDetector } from '../../base/repeat-detector.js';
import type { Entry } from './entry.js';
import { RowStore } from './row-store.js';
import { type AnySource, keyOf } from './source.js';

/** What an entry and its place in an LRU take beyond its value and its key. */
const ENTRY_OVERHEAD_BYTES = 220;
const TRIAL_SHARE = 1 / 16;

/** Entries as objects. */
class ObjectStore extends LRUCache<string, Entry> {
  constructor(maxSize: number) {
    super({
      maxSize,
      sizeCalculation: ({ bytes, id, key, dependsOn }) =>
        bytes + id.length + key.length + 50 * (dependsOn?.flat(2).length ?? 0) + ENTRY_OVERHEAD_BYTES,
    });
  }

  get bytes(): number {
    return this.calculatedSize;
  }

  dropOldest(): void {
    this.pop();
  }
}

/** The entries of one source, by id. */
type Store = ObjectStore | RowStore;

/** The memory tier, under one bound. Each source has a store, and the largest of them gives way. */
export class Memory {
  private readonly stores = new Map<AnySource, Store>();
  /** Searches that have been seen once, by key. They can push out only each other. */
  private readonly onTrial: ObjectStore;
  private readonly offers: RepeatDetector;
  private readonly maxKeptBytes: number;

  constructor(maxBytes: number) {
    this.offers = new RepeatDetector(maxBytes);
    this.onTrial = new ObjectStore(Math.ceil(maxBytes * TRIAL_SHARE));
    this.maxKeptBytes = Math.max(maxBytes - this.onTrial.maxSize, 1);
  }

  get entries(): number {
    return [this.onTrial, ...this.stores.values()].reduce((sum, { size }) => sum + size, 0);
  }

  get bytes(): number {
    return this.keptBytes() + this.onTrial.bytes;
  }

  /** Entries are added through `add`. */
  of(source: AnySource): Pick<Store, 'peek' | 'has' | 'keys'> {
    return this.storeOf(source);
  }

  get(source: AnySource, id: string): Entry | undefined {
    return this.storeOf(source).get(id) ?? (source.lane === 'search' ? this.endTrial(source, id) : undefined);
  }

  prefetch(source: AnySource, ids: readonly string[]): void {
    const store = this.storeOf(source);
    if (store instanceof RowStore) store.prefetch(ids);
  }

  /** For an entry that is cheap to get again. Where there is little room, a new key must be offered twice. */
  offer(source: AnySource, entry: Entry): void {
    const hasRoom = this.keptBytes() < 0.9 * this.maxKeptBytes;
    if (hasRoom || this.offers.isRepeat(crc32(entry.key)) || this.storeOf(source).has(entry.id))
      this.add(source, entry);
  }

  /** A slow load does not replace what a later one has stored. */
  add(source: AnySource, entry: Entry): void {
    const store = this.storeOf(source);
    if (entry.stamp >= (store.peek(entry.id)?.stamp ?? 0)) store.set(entry.id, entry);
    this.trim();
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
    let store = this.stores.get(source);
    if (!store) {
      store = source.packing
        ? new RowStore(source, source.packing, this.maxKeptBytes, () => this.trim())
        : new ObjectStore(this.maxKeptBytes);
      this.stores.set(source, store);
    }
    return store;
  }

  private trim(): void {
    while (this.keptBytes() > this.maxKeptBytes)
      [...this.stores.values()].reduce((a, b) => (b.bytes > a.bytes ? b : a)).dropOldest();
  }

  private keptBytes(): number {
    let bytes = 0;
    for (const store of this.stores.values()) bytes += store.bytes;
    return bytes;
  }
}
