import type { Entry } from './entry.js';
import { type AnySource, keyOf, type Packing } from './source.js';

/** The fields of a record, by their offsets. Its id follows them, then its value. Records start at multiples of 8. */
const [LENGTH, HASH, STAMP, REFRESH_AT, EXPIRES_AT, ID_LENGTH, ID] = [0, 4, 8, 16, 24, 32, 33];
/** With records of this size or more, the index is at most half full. */
const SMALL_RECORD_BYTES = 128;
/** An offset must fit the index. */
const MAX_BYTES = 2 ** 31;
const NO_RECORD = -1;

/**
 * Packed rows by id, in one buffer that is written in a circle. The garbage collector never sees
 * them, and finding one touches two places in memory, where an LRU of objects touches a dozen.
 * The oldest record gives way, unless it is read while near its end.
 */
export class RowRing {
  size = 0;
  /** From the oldest record to the newest, with those that have been replaced. */
  bytes = 0;
  readonly capacity: number;
  private readonly buffer: Buffer;
  private readonly view: DataView;
  /** Open addressing. Each slot holds a record's offset plus 1, or 0. */
  private readonly slots: Uint32Array;
  private oldest = 0;

  constructor(
    private readonly source: AnySource,
    private readonly packing: Packing<unknown>,
    maxBytes: number,
  ) {
    this.capacity = Math.floor(Math.min(maxBytes, MAX_BYTES) / 8) * 8;
    // The system gives it memory only as it is written.
    this.buffer = Buffer.alloc(this.capacity);
    this.view = new DataView(this.buffer.buffer, this.buffer.byteOffset, this.capacity);
    this.slots = new Uint32Array(2 ** Math.ceil(Math.log2((2 * this.capacity) / SMALL_RECORD_BYTES + 4)));
  }

  /** From 0 to 1, where the next record drops the oldest. */
  get fullness(): number {
    return Math.max(this.bytes / this.capacity, (2 * this.size) / this.slots.length);
  }

  get(id: string): Entry | undefined {
    const offset = this.offsetOf(id);
    if (offset === NO_RECORD) return undefined;
    const entry = this.entryAt(offset, id);
    const bytesLeft = this.capacity - this.bytes + ((offset - this.oldest + this.capacity) % this.capacity);
    if (bytesLeft < this.capacity / 4) this.set(id, entry);
    return entry;
  }

  peek(id: string): Entry | undefined {
    const offset = this.offsetOf(id);
    return offset === NO_RECORD ? undefined : this.entryAt(offset, id);
  }

  has(id: string): boolean {
    return this.offsetOf(id) !== NO_RECORD;
  }

  /** `id` must be ASCII, and shorter than 256 characters. */
  set(id: string, { value, stamp, refreshAt, expiresAt }: Entry): void {
    const { view, capacity } = this;
    const text = value === null ? id : id + this.packing.toBytes(value);
    const length = ID + text.length;
    const span = spanOf(length);
    const hash = hashOf(id);
    // An older record of this id may stay, and keeps its own stamp.
    if (span > capacity / 4) return;

    // A record is never split, so one that does not fit before the end leaves a gap.
    const untilEnd = capacity - ((this.oldest + this.bytes) % capacity);
    if (span > untilEnd) view.setUint32(this.reserve(untilEnd) + LENGTH, untilEnd, true);
    const offset = this.reserve(span);
    view.setUint32(offset + LENGTH, length, true);
    view.setUint32(offset + HASH, hash, true);
    view.setFloat64(offset + STAMP, stamp, true);
    view.setFloat64(offset + REFRESH_AT, refreshAt, true);
    view.setFloat64(offset + EXPIRES_AT, expiresAt, true);
    view.setUint8(offset + ID_LENGTH, id.length);
    this.buffer.write(text, offset + ID, 'latin1');

    const slot = this.slotOf(id, hash);
    if (this.slots[slot] === 0) this.size++;
    this.slots[slot] = offset + 1;
  }

  delete(id: string): void {
    const offset = this.offsetOf(id);
    if (offset !== NO_RECORD) this.unlink(offset);
  }

  /** In no order. Rows may be added and dropped meanwhile. */
  *keys(): Generator<string> {
    for (let slot = 0; slot < this.slots.length; slot++) {
      const offset = (this.slots[slot] as number) - 1;
      if (offset !== NO_RECORD)
        yield this.buffer.toString(
          'latin1',
          offset + ID,
          offset + ID + this.view.getUint8(offset + ID_LENGTH),
        );
    }
  }

  private entryAt(offset: number, id: string): Entry {
    const { view } = this;
    const [start, end] = [offset + ID + id.length, offset + view.getUint32(offset + LENGTH, true)];
    return {
      id,
      key: keyOf(this.source, id),
      dependsOn: undefined,
      value: start === end ? null : this.packing.fromBytes(this.buffer.toString('latin1', start, end)),
      stamp: view.getFloat64(offset + STAMP, true),
      refreshAt: view.getFloat64(offset + REFRESH_AT, true),
      expiresAt: view.getFloat64(offset + EXPIRES_AT, true),
      bytes: end - start,
    };
  }

  private offsetOf(id: string): number {
    return (this.slots[this.slotOf(id, hashOf(id))] as number) - 1;
  }

  /** The slot that holds this id, or the empty one that would. */
  private slotOf(id: string, hash: number): number {
    const mask = this.slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const offset = (this.slots[slot] as number) - 1;
      if (offset === NO_RECORD || this.hasId(offset, id)) return slot;
    }
  }

  private hasId(offset: number, id: string): boolean {
    const { buffer } = this;
    if (buffer[offset + ID_LENGTH] !== id.length) return false;
    for (let index = 0; index < id.length; index++)
      if (buffer[offset + ID + index] !== id.charCodeAt(index)) return false;
    return true;
  }

  /** Drops the oldest records until there is room for `span` bytes and in the index. Returns where they start. */
  private reserve(span: number): number {
    while (this.bytes + span > this.capacity || this.size >= this.slots.length / 2) {
      const dropped = spanOf(this.view.getUint32(this.oldest + LENGTH, true));
      this.unlink(this.oldest);
      this.oldest = (this.oldest + dropped) % this.capacity;
      this.bytes -= dropped;
    }
    const offset = (this.oldest + this.bytes) % this.capacity;
    this.bytes += span;
    return offset;
  }

  /** No slot leads to a gap or to a replaced record, so for those it does nothing. */
  private unlink(offset: number): void {
    const { slots } = this;
    const mask = slots.length - 1;
    let hole = this.view.getUint32(offset + HASH, true) & mask;
    for (; slots[hole] !== offset + 1; hole = (hole + 1) & mask) if (slots[hole] === 0) return;

    // Later slots of the same run move up, so that no search ends early at the hole.
    for (let slot = (hole + 1) & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const home = this.view.getUint32((slots[slot] as number) - 1 + HASH, true) & mask;
      if (((slot - home) & mask) < ((slot - hole) & mask)) continue;
      slots[hole] = slots[slot] as number;
      hole = slot;
    }
    slots[hole] = 0;
    this.size--;
  }
}

function spanOf(length: number): number {
  return Math.ceil(length / 8) * 8;
}

/** Clients choose ids, and must not be able to make them collide. */
const SEED = Math.floor(Math.random() * 2 ** 32);

/** FNV-1a, with its high bits folded into the low ones that choose a slot. */
function hashOf(id: string): number {
  let hash = SEED;
  for (let index = 0; index < id.length; index++) hash = Math.imul(hash ^ id.charCodeAt(index), 0x01000193);
  return (hash ^ (hash >>> 15)) >>> 0;
}
