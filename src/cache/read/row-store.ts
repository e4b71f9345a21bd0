import { Block, type Packing } from './block.js';
import type { Entry } from './entry.js';
import { type AnySource, keyOf } from './source.js';

/** The fields of a record, by their offsets. Its id follows them, then its value. */
const [LENGTH, HASH, STAMP, REFRESH_AT, EXPIRES_AT, ID_LENGTH, ID] = [0, 4, 8, 16, 24, 32, 33];
/** Few enough blocks that their own objects stay in the processor's cache. */
const MAX_BLOCK_BYTES = 2 ** 20;
/** A record's place is its block's number and its offset in units of this many bytes, together in 32 bits. */
const UNIT = 8;
const OFFSET_BITS = 17;
const MAX_BLOCKS = 2 ** (32 - OFFSET_BITS) - 1;
const NOWHERE = 0;
const CACHE_LINE_BYTES = 64;
const PREFETCHED_BYTES = 4 * CACHE_LINE_BYTES;

/**
 * Packed rows by id, in blocks that the garbage collector need not look into. A row is read where it lies:
 * its block is never overwritten, only dropped, and lasts for as long as a reader holds the row.
 * The oldest block gives way, but for the rows that were read shortly before.
 */
export class RowStore {
  size = 0;
  private blockBytes = 0;
  /** By number, from 1. The numbers go round in a circle. */
  private readonly blocks: (Block | undefined)[] = [];
  private readonly numbers: number;
  private readonly blockSize: number;
  private oldest = 1;
  private count = 0;
  private hasDropped = false;
  /** Open addressing, at most three quarters full. Each slot is a hash, then a place. */
  private slots = new Uint32Array(16);

  /** `onGrowth` may drop blocks. */
  constructor(
    private readonly source: AnySource,
    private readonly packing: Packing<unknown>,
    private readonly maxBytes: number,
    private readonly onGrowth: () => void,
  ) {
    this.blockSize = Math.min(Math.ceil(maxBytes / 16), MAX_BLOCK_BYTES);
    this.numbers = Math.min(Math.ceil(maxBytes / this.blockSize) + 1, MAX_BLOCKS);
  }

  /** With the records that have been replaced. */
  get bytes(): number {
    return this.size === 0 ? this.blockBytes : this.blockBytes + this.slots.byteLength;
  }

  get(id: string): Entry | undefined {
    const place = this.placeOf(id);
    if (place === NOWHERE) return undefined;
    const entry = this.entryAt(place, id);
    if (this.hasDropped) {
      const blocksBefore = ((place >>> OFFSET_BITS) - this.oldest + this.numbers) % this.numbers;
      if (blocksBefore < this.count >> 2) this.set(id, entry);
    }
    return entry;
  }

  /**
   * Has the processor fetch the records of these ids side by side. A `get` waits for its slot and then for its
   * record, and on a large store that waiting is most of its time. The result only keeps the reads from being dropped.
   */
  prefetch(ids: readonly string[]): number {
    const { slots } = this;
    const places = ids.map(hashOf);
    for (let at = 0; at < places.length; at++)
      places[at] = slots[((places[at] as number) & (slots.length - 2)) + 1] as number;
    let sum = 0;
    for (const place of places) {
      if (place === NOWHERE) continue;
      const [{ bytes }, start] = [this.blockOf(place), offsetOf(place)];
      const end = Math.min(start + PREFETCHED_BYTES, bytes.length);
      for (let at = start; at < end; at += CACHE_LINE_BYTES) sum += bytes[at] as number;
    }
    return sum;
  }

  peek(id: string): Entry | undefined {
    const place = this.placeOf(id);
    return place === NOWHERE ? undefined : this.entryAt(place, id);
  }

  has(id: string): boolean {
    return this.placeOf(id) !== NOWHERE;
  }

  /** `id` must be ASCII, and shorter than 256 characters. */
  set(id: string, { value, stamp, refreshAt, expiresAt }: Entry): void {
    const packed = value === null ? undefined : this.packing.toBytes(value);
    const length = ID + id.length + (packed?.length ?? 0);
    // An older record of this id may stay, and keeps its own stamp.
    if (length > this.maxBytes / 4) return;

    const heldBefore = this.bytes;
    const number = this.blockWithRoomFor(spanOf(length));
    const block = this.blocks[number] as Block;
    const { view, bytes, used: offset } = block;
    const hash = hashOf(id);
    view.setUint32(offset + LENGTH, length, true);
    view.setUint32(offset + HASH, hash, true);
    view.setFloat64(offset + STAMP, stamp, true);
    view.setFloat64(offset + REFRESH_AT, refreshAt, true);
    view.setFloat64(offset + EXPIRES_AT, expiresAt, true);
    bytes[offset + ID_LENGTH] = id.length;
    for (let index = 0; index < id.length; index++) bytes[offset + ID + index] = id.charCodeAt(index);
    if (packed) bytes.set(packed, offset + ID + id.length);
    block.used += spanOf(length);

    const slot = this.slotOf(id, hash);
    if (this.slots[slot + 1] === NOWHERE) this.size++;
    this.slots[slot] = hash;
    this.slots[slot + 1] = placeAt(number, offset);
    if (this.size > (this.slots.length / 2) * 0.75) this.doubleSlots();
    if (this.bytes > heldBefore) this.onGrowth();
  }

  dropOldest(): void {
    const { view, used, size } = this.blocks[this.oldest] as Block;
    for (let offset = 0; offset < used; offset += spanOf(view.getUint32(offset + LENGTH, true)))
      this.unlink(view.getUint32(offset + HASH, true), placeAt(this.oldest, offset));
    this.blocks[this.oldest] = undefined;
    this.oldest = (this.oldest % this.numbers) + 1;
    this.count--;
    this.blockBytes -= size;
    this.hasDropped = true;
  }

  /** In no order. Rows may be added and dropped meanwhile. */
  *keys(): Generator<string> {
    for (let slot = 0; slot < this.slots.length; slot += 2) {
      const place = this.slots[slot + 1] as number;
      if (place === NOWHERE) continue;
      const [{ bytes }, offset] = [this.blockOf(place), offsetOf(place)];
      yield bytes.toString('latin1', offset + ID, offset + ID + (bytes[offset + ID_LENGTH] as number));
    }
  }

  private entryAt(place: number, id: string): Entry {
    const block = this.blockOf(place);
    const { view } = block;
    const offset = offsetOf(place);
    const bytes = view.getUint32(offset + LENGTH, true) - ID - id.length;
    return {
      id,
      key: keyOf(this.source, id),
      dependsOn: undefined,
      value: bytes === 0 ? null : this.packing.at(block, offset + ID + id.length),
      stamp: view.getFloat64(offset + STAMP, true),
      refreshAt: view.getFloat64(offset + REFRESH_AT, true),
      expiresAt: view.getFloat64(offset + EXPIRES_AT, true),
      bytes,
    };
  }

  private blockOf(place: number): Block {
    return this.blocks[place >>> OFFSET_BITS] as Block;
  }

  private placeOf(id: string): number {
    return this.slots[this.slotOf(id, hashOf(id)) + 1] as number;
  }

  /** The slot that holds this id, or the empty one that would. */
  private slotOf(id: string, hash: number): number {
    const { slots } = this;
    const mask = slots.length - 2;
    for (let slot = hash & mask; ; slot = (slot + 2) & mask) {
      const place = slots[slot + 1] as number;
      if (place === NOWHERE || (slots[slot] === hash && this.hasId(place, id))) return slot;
    }
  }

  private hasId(place: number, id: string): boolean {
    const { view } = this.blockOf(place);
    const offset = offsetOf(place);
    if (view.getUint8(offset + ID_LENGTH) !== id.length) return false;
    for (let index = 0; index < id.length; index++)
      if (view.getUint8(offset + ID + index) !== id.charCodeAt(index)) return false;
    return true;
  }

  /** Gives the number of the newest block, or of a new one. A large record has one to itself. */
  private blockWithRoomFor(span: number): number {
    const newest = ((this.oldest + this.count + this.numbers - 2) % this.numbers) + 1;
    if (this.blocks[newest]?.hasRoomFor(span)) return newest;
    if (this.count === this.numbers) this.dropOldest();
    const block = new Block(Math.max(span, this.blockSize));
    const number = (newest % this.numbers) + 1;
    this.blocks[number] = block;
    this.count++;
    this.blockBytes += block.size;
    return number;
  }

  private doubleSlots(): void {
    const old = this.slots;
    const slots = new Uint32Array(2 * old.length);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === NOWHERE) continue;
      let slot = (old[from] as number) & mask;
      while (slots[slot + 1] !== NOWHERE) slot = (slot + 2) & mask;
      slots[slot] = old[from] as number;
      slots[slot + 1] = old[from + 1] as number;
    }
    this.slots = slots;
  }

  /** No slot leads to a replaced record, so for one of those it does nothing. */
  private unlink(hash: number, place: number): void {
    const { slots } = this;
    const mask = slots.length - 2;
    let hole = hash & mask;
    for (; slots[hole + 1] !== place; hole = (hole + 2) & mask) if (slots[hole + 1] === NOWHERE) return;

    // Later slots of the same run move up, so that no search ends early at the hole.
    for (let slot = (hole + 2) & mask; slots[slot + 1] !== NOWHERE; slot = (slot + 2) & mask) {
      if (((slot - (slots[slot] as number)) & mask) < ((slot - hole) & mask)) continue;
      slots.copyWithin(hole, slot, slot + 2);
      hole = slot;
    }
    slots[hole + 1] = NOWHERE;
    this.size--;
  }
}

function spanOf(length: number): number {
  return Math.ceil(length / UNIT) * UNIT;
}

function placeAt(block: number, offset: number): number {
  return block * 2 ** OFFSET_BITS + offset / UNIT;
}

function offsetOf(place: number): number {
  return (place & (2 ** OFFSET_BITS - 1)) * UNIT;
}

/** Clients choose ids, and must not be able to make them collide. */
const SEED = Math.floor(Math.random() * 2 ** 32);

/** FNV-1a, with its high bits folded into the low ones that choose a slot. It is even, as slots are, and a small integer to V8. */
function hashOf(id: string): number {
  let hash = SEED;
  for (let index = 0; index < id.length; index++) hash = Math.imul(hash ^ id.charCodeAt(index), 0x01000193);
  return (hash ^ (hash >>> 15)) & 0x3ffffffe;
}
