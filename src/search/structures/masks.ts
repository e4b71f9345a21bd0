/*
 * A segment numbers its shops from 0, and such a number is a row. A leaf is 32 rows in a row, which
 * lie close together on the map. A mask is a set of rows, with one 32-bit word for each leaf.
 */

export const LEAF_ROWS = 32;
/** It bounds the time and memory of each step of indexing or searching, whatever the catalogue's size. */
export const MAX_SEGMENT_ROWS = 2 ** 18;
const MAX_SPARE_MASKS = 32;

export type Mask = Int32Array;

/** Takes some of a leaf's rows as bits, and gives those that pass. */
export type LeafTest = (leaf: number, bits: number) => number;

export function leavesFor(rows: number): number {
  return Math.ceil(rows / LEAF_ROWS);
}

export function maskOf(rows: number, isIn: (row: number) => boolean): Mask {
  const mask = new Int32Array(leavesFor(rows));
  for (let row = 0; row < rows; row++) if (isIn(row)) addRow(mask, row);
  return mask;
}

export function hasRow(mask: Mask, row: number): boolean {
  return ((mask[row >> 5] as number) & (1 << row)) !== 0;
}

export function addRow(mask: Mask, row: number): void {
  mask[row >> 5] = (mask[row >> 5] as number) | (1 << row);
}

export function removeRow(mask: Mask, row: number): void {
  mask[row >> 5] = (mask[row >> 5] as number) & ~(1 << row);
}

/** To visit all rows: `for (let rest = bits; rest !== 0; rest &= rest - 1) visit(firstRow(leaf, rest))`. */
export function firstRow(leaf: number, bits: number): number {
  return (leaf << 5) + 31 - Math.clz32(bits & -bits);
}

export function countBits(bits: number): number {
  const pairs = bits - ((bits >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function rowByRow(passes: (row: number) => boolean): LeafTest {
  return (leaf, bits) => {
    let passed = bits;
    for (let rest = bits; rest !== 0; rest &= rest - 1)
      if (!passes(firstRow(leaf, rest))) passed ^= rest & -rest;
    return passed;
  };
}

interface Borrowed {
  giveBack(): void;
}

const spare: Mask[] = [];

/** Lends masks for one search of one segment. Allocating them each time would cost more than the search. */
export class MaskLoan {
  private readonly lent: Mask[] = [];
  private readonly kept: Borrowed[] = [];

  constructor(readonly leaves: number) {}

  /** An empty one, which may be longer than `leaves`. */
  take(): Mask {
    const mask = spare.pop() ?? new Int32Array(leavesFor(MAX_SEGMENT_ROWS));
    this.lent.push(mask);
    return mask.fill(0, 0, this.leaves);
  }

  /** Gives back something else at the loan's end. */
  keep<Kept extends Borrowed>(borrowed: Kept): Kept {
    this.kept.push(borrowed);
    return borrowed;
  }

  end(): void {
    for (const mask of this.lent) if (spare.length < MAX_SPARE_MASKS) spare.push(mask);
    for (const borrowed of this.kept) borrowed.giveBack();
  }
}
