import { randomInt } from 'node:crypto';

const SLOT = 3;
const [SEED, OTHER_SEED] = [randomInt(2 ** 31), randomInt(2 ** 31)];

/**
 * Gives each different text the next number, from 0. It keeps a 64-bit hash in place of the text, so a
 * lookup reads one place in memory where a Map reads five. That is most of the time that loading takes.
 */
export class Numbering {
  count = 0;
  /** Each slot has both halves of a hash, and its number plus one. */
  private slots = new Int32Array(16 * SLOT);

  /** Of a text, or a part of it. One that is new gets `count - 1`. */
  numberOf(text: string, from: number = 0, to: number = text.length): number {
    let hash = SEED;
    let otherHash = OTHER_SEED;
    for (let at = from; at < to; at++) {
      const code = text.charCodeAt(at);
      hash = Math.imul(hash ^ code, 0x9e3779b1);
      hash ^= hash >>> 15;
      otherHash = Math.imul(otherHash + code, 0x85ebca6b);
      otherHash ^= otherHash >>> 13;
    }
    const slot = this.slotOf(hash, otherHash);
    const known = this.slots[slot + 2] as number;
    if (known > 0) return known - 1;
    this.fill(slot, hash, otherHash, ++this.count);
    if (this.count * 2 * SLOT > this.slots.length) this.grow();
    return this.count - 1;
  }

  /** The one that has this hash, or else the empty one that is to. */
  private slotOf(hash: number, otherHash: number): number {
    const { slots } = this;
    const last = slots.length / SLOT - 1;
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
