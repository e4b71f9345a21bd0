import type { LRUCache } from 'lru-cache';
import type { Entry } from './entry.js';
import type { RowRing } from './row-ring.js';

/** Each read copies a row out of the ring. A request for many copies of a larger one would hold too much. */
const MAX_COPIED_BYTES = 1800;

/** The entries of one source, by id. */
export interface Store {
  get(id: string): Entry | undefined;
  peek(id: string): Entry | undefined;
  has(id: string): boolean;
  set(id: string, entry: Entry): void;
  keys(): IterableIterator<string>;
}

/** Keeps packed rows in a ring, and the few large ones as objects, which their readers share. */
export class PackedStore implements Store {
  constructor(
    readonly ring: RowRing,
    private readonly large: LRUCache<string, Entry>,
  ) {}

  get(id: string): Entry | undefined {
    return this.ring.get(id) ?? this.large.get(id);
  }

  peek(id: string): Entry | undefined {
    return this.ring.peek(id) ?? this.large.peek(id);
  }

  has(id: string): boolean {
    return this.ring.has(id) || this.large.has(id);
  }

  set(id: string, entry: Entry): void {
    const [home, other] = entry.bytes > MAX_COPIED_BYTES ? [this.large, this.ring] : [this.ring, this.large];
    other.delete(id);
    home.set(id, entry);
  }

  *keys(): Generator<string> {
    yield* this.ring.keys();
    yield* [...this.large.keys()];
  }
}
