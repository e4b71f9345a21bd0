import FlatQueue from 'flatqueue';
import type { MaybePromise } from '../../base/time.js';
import type { Reads } from '../../cache/index.js';
import { Cell, MAX_DEPTH } from './cell.js';
import type { Leaf } from './leaf.js';
import { SPLIT, type Tree } from './tree.js';

/** Past any of these a walk gives up, since Postgres is then the quicker way. */
const MAX_WORK = 4000;
const MAX_WORK_PER_REQUEST = 10_000;
const MAX_LOADS = 8;
const MAX_CELLS_PER_LOAD = 128;

/** Work is counted in cells. Looking at this many shops takes about as long as fetching one. */
const SHOPS_PER_CELL = 50;
/** Less than this is not worth remembering. */
const SMALL_WORK = 100;

/** What the large walks of each request have taken. They hold the event loop, where SQL would wait its turn. */
const workOfRequest = new WeakMap<Reads, number>();

/** What one walk is after. */
export interface Visitor {
  /** Undefined for a cell that holds no match. Otherwise no match in it has a lower sort key. */
  boundOf(cell: Cell): number | undefined;
  /** Cells with a higher bound are of no more interest. */
  readonly limit: number;
  /** Returns how many shops it looked at. */
  visit(leaf: Leaf): number;
}

type Loaded = Map<string, Leaf | typeof SPLIT>;

/**
 * Shows a visitor the leaves of a tree, lowest bound first. The receipt of `reads` then holds every
 * leaf that it saw, empty ones too. Undefined if the walk gave up.
 */
export function walk<V extends Visitor>(
  tree: Tree,
  reads: Reads,
  newVisitor: () => V,
): MaybePromise<V | undefined> {
  const attempt = (loads: number, loaded?: Loaded): MaybePromise<V | undefined> => {
    const visitor = newVisitor();
    const spent = workOfRequest.get(reads) ?? 0;
    const allowed = { work: Math.min(MAX_WORK, MAX_WORK_PER_REQUEST - spent), guesses: 4 * 2 ** loads };
    const { missing, gaveUp, work } = pass(tree, reads, visitor, loaded, allowed);
    if (work > SMALL_WORK) workOfRequest.set(reads, spent + work);
    if (gaveUp || (missing.length > 0 && loads === MAX_LOADS)) {
      // They go on loading, for the next search.
      for (const [, loading] of missing) loading.catch(() => {});
      return undefined;
    }
    if (missing.length === 0) return visitor;
    // Memory may not keep what is loaded, so the next pass is given it.
    const known: Loaded = loaded ?? new Map();
    return Promise.all(missing.map(async ([path, loading]) => known.set(path, await loading))).then(() =>
      attempt(loads + 1, known),
    );
  };
  return attempt(0);
}

interface Pass {
  missing: [path: string, loading: Promise<Leaf | typeof SPLIT>][];
  gaveUp: boolean;
  work: number;
}

/**
 * Goes on past a cell that is not in memory, to find the others that can load with it. Those
 * with a higher bound may prove needless, so it takes only a few `guesses` of them.
 */
function pass(
  tree: Tree,
  reads: Reads,
  visitor: Visitor,
  loaded: Loaded | undefined,
  allowed: { work: number; guesses: number },
): Pass {
  const missing: Pass['missing'] = [];
  const queue = new FlatQueue<Cell>();
  queue.push(Cell.GLOBE, Number.NEGATIVE_INFINITY);
  let neededBound = Number.POSITIVE_INFINITY;
  let work = 0;

  for (; queue.length > 0; work++) {
    const bound = queue.peekValue() as number;
    if (bound > visitor.limit || (bound > neededBound && missing.length >= allowed.guesses)) break;
    if (work >= allowed.work || missing.length === MAX_CELLS_PER_LOAD) return { missing, gaveUp: true, work };

    const cell = queue.pop() as Cell;
    const { path } = cell;
    const found = loaded?.get(path) ?? tree.get(reads, path);
    if (found instanceof Promise) {
      missing.push([path, found]);
      neededBound = Math.min(neededBound, bound);
    } else if (found !== SPLIT) work += visitor.visit(found) / SHOPS_PER_CELL;
    else if (path.length === MAX_DEPTH) return { missing, gaveUp: true, work };
    else {
      for (const child of cell.children()) {
        const childBound = visitor.boundOf(child);
        if (childBound !== undefined && childBound <= visitor.limit) queue.push(child, childBound);
      }
    }
  }
  return { missing, gaveUp: false, work };
}
