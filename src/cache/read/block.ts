/** Memory outside the heap that is filled from its start, and never overwritten. */
export class Block {
  readonly bytes: Buffer;
  readonly view: DataView;
  used = 0;

  constructor(readonly size: number) {
    this.bytes = Buffer.allocUnsafeSlow(size);
    this.view = new DataView(this.bytes.buffer);
  }

  hasRoomFor(length: number): boolean {
    return this.used + length <= this.size;
  }
}

/** How a value is kept in a block, and read there with no copy. */
export interface Packing<V> {
  /** Never empty. */
  toBytes(value: V): Uint8Array;
  at(block: Block, start: number): V;
}
