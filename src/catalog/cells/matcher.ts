import type { Cell } from './cell.js';
import type { Layer, LayeredLeaf } from './layers.js';
import type { Leaf } from './leaf.js';
import type { Visitor } from './walk.js';

export type RowTest = (row: number) => boolean;

/** Rows of one leaf. Undefined stands for all of them. */
export type Rows = Uint16Array | number[] | undefined;

/** A condition as cells test it. A row must pass each part that it has. */
export interface CellTest {
  readonly layer?: Layer;
  /** False for a cell that holds no match. Only a condition that needs a location may have this. */
  mayHold?(cell: Cell): boolean;
  /** Where a leaf lists the matches itself. Only one condition may have this. */
  rowsOf?(leaf: Leaf): Uint16Array;
  /** A test of one leaf's rows, or the one answer that all would get. */
  within?(leaf: LayeredLeaf): RowTest | boolean;
}

/** All the conditions of a filter, for cells. */
export class Matcher {
  constructor(private readonly tests: CellTest[]) {}

  /** Otherwise a walk would read the whole globe, and miss the shops that have no location. */
  get limitsArea(): boolean {
    return this.tests.some((test) => test.mayHold);
  }

  /** Those that it reads, and one more. */
  layersWith(other: Layer | undefined): Layer[] {
    const layers = other ? [other] : [];
    for (const { layer } of this.tests) if (layer && !layers.includes(layer)) layers.push(layer);
    return layers;
  }

  mayHold(cell: Cell): boolean {
    for (const test of this.tests) if (test.mayHold && !test.mayHold(cell)) return false;
    return true;
  }

  /** The rows that are worth testing. */
  candidatesIn(leaf: Leaf): Rows {
    for (const test of this.tests) if (test.rowsOf) return test.rowsOf(leaf);
    return undefined;
  }

  /** The test for those candidates. */
  within(leaf: LayeredLeaf): RowTest | boolean {
    let all: RowTest | true = true;
    for (const test of this.tests) {
      const next = test.within?.(leaf) ?? true;
      if (next === false) return false;
      if (next !== true) all = all === true ? next : both(all, next);
    }
    return all;
  }
}

function both(first: RowTest, second: RowTest): RowTest {
  return (row) => first(row) && second(row);
}

/** A visitor of every match, in no order. */
export abstract class AllMatches implements Visitor {
  readonly layers: Layer[];
  limit = 0;

  constructor(
    private readonly matcher: Matcher,
    layer?: Layer,
  ) {
    this.layers = matcher.layersWith(layer);
  }

  /** Returns how many shops it looked at. */
  protected abstract add(leaf: LayeredLeaf, rows: Rows): number;

  boundOf(cell: Cell): number | undefined {
    return this.matcher.mayHold(cell) ? 0 : undefined;
  }

  visit(layered: LayeredLeaf): number {
    const test = this.matcher.within(layered);
    if (test === false) return 0;
    const candidates = this.matcher.candidatesIn(layered.leaf);
    if (test === true) return candidates?.length === 0 ? 0 : this.add(layered, candidates);

    const [length, rows] = [candidates?.length ?? layered.leaf.count, [] as number[]];
    for (let index = 0; index < length; index++) {
      const row = candidates ? (candidates[index] as number) : index;
      if (test(row)) rows.push(row);
    }
    return length + (rows.length > 0 ? this.add(layered, rows) : 0);
  }
}
