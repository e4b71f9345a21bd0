import xxhash from 'xxhash-wasm';

let h32: (input: string, seed: number) => number;

/** No filter can be used before this. A module that awaited it could not be loaded with `require`. */
export const hashLoaded: Promise<void> = xxhash().then((hashes) => {
  h32 = hashes.h32;
});

/** Positions come from 32-bit hashes. Past this size the error rate rises instead. */
const MAX_BYTES = 2 ** 29 - 1;

export class BloomFilter {
  /** How many keys it can hold within its error rate. */
  readonly capacity: number;
  private readonly bitCount: number;
  private readonly hashCount: number;

  /** `count` is the number of distinct keys in `bits`. */
  constructor(
    readonly bits: Uint8Array,
    readonly errorRate: number,
    public count: number = 0,
  ) {
    this.bitCount = bits.length * 8;
    this.capacity =
      bits.length < MAX_BYTES ? this.bitCount / bitsPerKey(errorRate) : Number.POSITIVE_INFINITY;
    this.hashCount = Math.max(1, Math.round(-Math.log2(errorRate)));
  }

  /** Leaves room for a tenth more keys, so that a growing table is not scanned again at once. */
  static sizedFor(keys: number, errorRate: number): BloomFilter {
    const capacity = Math.max(keys * 1.1, keys + 1000);
    const bytes = Math.min(Math.ceil((capacity * bitsPerKey(errorRate)) / 8), MAX_BYTES);
    return new BloomFilter(new Uint8Array(bytes), errorRate);
  }

  add(key: string): void {
    if (!this.probe(key, true)) this.count++;
  }

  /** False is certain. True may be wrong, at about the error rate. */
  mayHold(key: string): boolean {
    return this.probe(key, false);
  }

  /** Whether all the key's bits were set. Two hashes give every position (Kirsch and Mitzenmacher). */
  private probe(key: string, set: boolean): boolean {
    const { bits, bitCount } = this;
    const step = h32(key, 0x9e3779b9) | 1;
    let hash = h32(key, 0);
    let held = true;
    for (let round = 0; round < this.hashCount; round++, hash = (hash + step) >>> 0) {
      // Scaling spreads evenly over any size. A remainder would favour the low bits of a large filter.
      const position = Math.floor((hash / 2 ** 32) * bitCount);
      const byte = bits[position >>> 3] as number;
      const mask = 1 << (position & 7);
      if (byte & mask) continue;
      if (!set) return false;
      held = false;
      bits[position >>> 3] = byte | mask;
    }
    return held;
  }
}

function bitsPerKey(errorRate: number): number {
  return -Math.log(errorRate) / Math.LN2 ** 2;
}
