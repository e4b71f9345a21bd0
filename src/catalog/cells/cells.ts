import { andThen, type MaybePromise } from '../../base/time.js';
import type { CachedTable, Reads } from '../../cache/index.js';
import { type CellTest, conditionsOf, type Filter } from '../search/filters.js';
import { ORDERS, type Order } from '../search/orders.js';
import type { Page, Search } from '../search/search.js';
import { chordToMeters, Origin } from '../search/sphere.js';
import type { Shop } from '../tables.js';
import { Cell, MAX_DEPTH } from './cell.js';
import type { Leaf } from './leaf.js';
import { cacheTree, SPLIT, TREE_ORDERS, type Tree } from './tree.js';
import { Counter, Matcher, PageCollector } from './visitors.js';
import { walk } from './walk.js';

const WARM_BATCH = 64;

/** Answers searches by position from cached cells of the map. Each method gives undefined where SQL must. */
export class Cells {
  private readonly trees: Map<Order, Tree>;

  constructor(shops: CachedTable<Shop>) {
    this.trees = new Map(TREE_ORDERS.map((order) => [order, cacheTree(shops, order)]));
  }

  page(reads: Reads, { filter, order, first, after }: Search): MaybePromise<Page | undefined> {
    const { cells } = ORDERS[order];
    const tests = cells && testsOf(filter);
    const computed = typeof cells === 'function' ? cells(filter) : undefined;
    if (!tests || !(computed || limitsArea(tests))) return undefined;

    const matcher = new Matcher(tests);
    const origin = filter.near && new Origin(filter.near);
    const distanceOf = origin && ((leaf: Leaf, row: number) => chordToMeters(origin.chordTo(leaf, row)));
    const collect = (): PageCollector => new PageCollector(matcher, computed, first, after);
    return andThen(walk(this.treeOf(order), reads, collect), (collector) => collector?.page(distanceOf));
  }

  count(reads: Reads, filter: Filter): MaybePromise<number | undefined> {
    const tests = testsOf(filter);
    if (!tests || !limitsArea(tests)) return undefined;
    const matcher = new Matcher(tests);
    return andThen(
      walk(this.treeOf('ID_ASC'), reads, () => new Counter(matcher)),
      (counter) => counter?.count,
    );
  }

  /** Reads every cell of every tree, a batch at a time. Yields the number of shops in each batch. */
  async *readAll(newReads: () => Reads): AsyncGenerator<number> {
    for (const tree of this.trees.values()) {
      for (const open = [Cell.GLOBE]; open.length > 0; ) {
        const [batch, reads] = [open.splice(-WARM_BATCH), newReads()];
        const found = await Promise.all(batch.map((cell) => tree.get(reads, cell.path)));
        open.push(
          ...batch.flatMap((cell, index) =>
            found[index] === SPLIT && cell.path.length < MAX_DEPTH ? cell.children() : [],
          ),
        );
        yield found.reduce((sum, cell) => sum + (cell === SPLIT ? 0 : cell.count), 0);
      }
    }
  }

  get treeCount(): number {
    return this.trees.size;
  }

  /** An order that computes its sort keys can use any tree, and takes the one that changes least. */
  private treeOf(order: Order): Tree {
    return this.trees.get(order) ?? (this.trees.get('ID_ASC') as Tree);
  }
}

/** Undefined if cells cannot test one of the conditions. */
function testsOf(filter: Filter): CellTest[] | undefined {
  const tests: CellTest[] = [];
  for (const [{ inCells }, value] of conditionsOf(filter)) {
    if (!inCells) return undefined;
    tests.push(inCells(value));
  }
  return tests;
}

/** Otherwise a walk would read the whole globe, and miss the shops that have no location. */
function limitsArea(tests: CellTest[]): boolean {
  return tests.some((test) => test.mayHold);
}
