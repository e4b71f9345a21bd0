import { randomInt } from 'node:crypto';

const SLOT = 3;
const [SEED, OTHER_SEED] = [randomInt(2 ** 31), randomInt(2 ** 31)];

const scratch = new Uint16Array(256);

/**
 * Gives each different text the next number, from 0. It keeps a 64-bit hash in place of the text, so a
 * lookup reads one place in memory where a Map reads five. That is most of the time that loading takes.
 */
export class Numbering {
  count = 0;
  /** Each slot has both halves of a hash, and its number plus one. */
  private slots = new Int32Array(16 * SLOT);
  private lastPlace = 15;

  /** A text that is new gets `count - 1`. */
  numberOf(text: string): number {
    const codes = text.length <= scratch.length ? scratch : new Uint16Array(text.length);
    for (let at = 0; at < text.length; at++) codes[at] = text.charCodeAt(at);
    return this.numberOfCodes(codes, 0, text.length);
  }

  /** With `numberFor`, a new text gets the number that it gives. */
  numberOfCodes(
    codes: Uint16Array,
    from: number,
    to: number,
    numberFor?: (from: number, to: number) => number,
  ): number {
    let hash = SEED;
    let otherHash = OTHER_SEED;
    for (let at = from; at < to; at++) {
      const code = codes[at] as number;
      hash = Math.imul(hash ^ code, 0x9e3779b1);
      hash ^= hash >>> 15;
      otherHash = Math.imul(otherHash + code, 0x85ebca6b);
      otherHash ^= otherHash >>> 13;
    }
    const slot = this.slotOf(hash, otherHash);
    const known = this.slots[slot + 2] as number;
    if (known > 0) return known - 1;
    const number = numberFor?.(from, to) ?? this.count;
    this.fill(slot, hash, otherHash, number + 1);
    if (++this.count * 2 > this.lastPlace) this.grow();
    return number;
  }

  /** The one that has this hash, or else the empty one that is to. */
  private slotOf(hash: number, otherHash: number): number {
    const { slots, lastPlace: last } = this;
    for (let place = hash & last; ; place = (place + 1) & last) {
      const slot = place * SLOT;
      if (slots[slot + 2] === 0 || (slots[slot] === hash && slots[slot + 1] === otherHash)) return slot;
    }
  }

  private fill(slot: number, hash: number, otherHash: number, numberPlusOne: number): void {
    this.slots[slot] = hash;
    this.slots[slot + 1] = otherHash;
    this.slots[slot + 2] = numberPlusOne;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length);
    this.lastPlace = 2 * this.lastPlace + 1;
    for (let slot = 0; slot < old.length; slot += SLOT) {
      const [hash, otherHash, number] = [
        old[slot] as number,
        old[slot + 1] as number,
        old[slot + 2] as number,
      ];
      if (number > 0) this.fill(this.slotOf(hash, otherHash), hash, otherHash, number);
    }
  }
}
