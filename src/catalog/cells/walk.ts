import FlatQueue from 'flatqueue';
import type { MaybePromise } from '../../base/time.js';
import type { Reads } from '../../cache/index.js';
import { pauseIfDue } from '../long-work.js';
import { Cell } from './cell.js';
import type { Layer, LayeredLeaf } from './layers.js';
import { EMPTY, type Opened, SPLIT, type Tree, UNUSABLE } from './tree.js';

/** Past any of these a walk gives up, since Postgres is then the quicker way. */
export interface Effort {
  /** Counted in cells. Looking at `SHOPS_PER_CELL` shops takes about as long as opening one. */
  readonly work: number;
  /** Rounds of loading, and the cells that they load in all. */
  readonly loads: number;
  readonly loadedCells: number;
}

export const EFFORTS = {
  /** For what an index finds quickly. */
  light: { work: 4000, loads: 8, loadedCells: 256 },
  /** For what makes Postgres read every match. */
  heavy: { work: 30_000, loads: 40, loadedCells: 2048 },
} satisfies Record<string, Effort>;

const SHOPS_PER_CELL = 50;
const MAX_CELLS_PER_LOAD = 128;
/** A walk is long once it has done this much. It then shares the event loop, and counts against its request. */
const SHORT_WORK = 100;
const MAX_WORK_PER_REQUEST = 100_000;
/** Further ones go to Postgres, which is shared fairly between clients. */
const MAX_PAUSED_WALKS = 200;

const workOfRequest = new WeakMap<Reads, number>();
let pausedWalks = 0;

/** What one walk is after. */
export interface Visitor {
  readonly layers: readonly Layer[];
  /** Undefined for a cell that holds no match. Otherwise no match in it has a lower sort key. */
  boundOf(cell: Cell): number | undefined;
  /** Cells with a higher bound are of no more interest. */
  readonly limit: number;
  /** Returns how many shops it looked at. */
  visit(leaf: LayeredLeaf): number;
}

/**
 * Shows a visitor the leaves of the tree, lowest bound first. The receipt of `reads` then holds
 * every cell that it saw, empty ones too. False if the walk gave up.
 */
export function walk(tree: Tree, reads: Reads, visitor: Visitor, effort: Effort): MaybePromise<boolean> {
  return new Walk(tree, reads, visitor, effort).goOn();
}

class Walk {
  private readonly queue = new FlatQueue<Cell>();
  /** Memory may not keep what is loaded, so it waits here for its turn. */
  private loaded: Map<Cell, Opened> | undefined;
  private work = 0;
  private chargedWork = 0;
  private loads = 0;
  private loadedCells = 0;

  constructor(
    private readonly tree: Tree,
    private readonly reads: Reads,
    private readonly visitor: Visitor,
    private readonly effort: Effort,
  ) {
    this.queue.push(Cell.GLOBE, Number.NEGATIVE_INFINITY);
  }

  /**
   * Goes on past a cell that is not in memory, to find others that can load with it. Those
   * with a higher bound may prove needless, so it takes only a few guesses at them.
   */
  goOn(): MaybePromise<boolean> {
    const { queue, visitor } = this;
    const loading: Promise<void>[] = [];
    let neededBound = Number.POSITIVE_INFINITY;

    while (queue.length > 0 && loading.length < MAX_CELLS_PER_LOAD) {
      const bound = queue.peekValue() as number;
      if (bound > visitor.limit || (bound > neededBound && loading.length >= 4 * 2 ** this.loads)) break;
      if (this.work > SHORT_WORK) {
        const spent = this.chargeRequest();
        if (this.work > this.effort.work || spent > MAX_WORK_PER_REQUEST) return giveUp(loading);
        const pause = pauseIfDue(spent);
        if (pause && loading.length > 0) break;
        if (pause) return pausedWalks < MAX_PAUSED_WALKS && this.goOnAfter(pause);
      }

      const cell = queue.pop() as Cell;
      const opened = this.loaded?.get(cell) ?? this.tree.open(this.reads, cell, visitor.layers);
      if (opened instanceof Promise) {
        loading.push(opened.then((found) => this.putBack(cell, bound, found)));
        neededBound = Math.min(neededBound, bound);
      } else if (opened === UNUSABLE) return giveUp(loading);
      else this.enter(cell, opened);
    }

    if (loading.length === 0) return true;
    this.loadedCells += loading.length;
    if (++this.loads > this.effort.loads || this.loadedCells > this.effort.loadedCells)
      return giveUp(loading);
    return Promise.all(loading).then(() => this.goOn());
  }

  private enter(cell: Cell, opened: Exclude<Opened, typeof UNUSABLE>): void {
    const { visitor } = this;
    this.work += 1 + visitor.layers.length;
    if (opened === EMPTY) return;
    if (opened !== SPLIT) {
      this.work += visitor.visit(opened) / SHOPS_PER_CELL;
      return;
    }
    for (const child of cell.children()) {
      const bound = visitor.boundOf(child);
      if (bound !== undefined && bound <= visitor.limit) this.queue.push(child, bound);
    }
  }

  private putBack(cell: Cell, bound: number, opened: Opened): void {
    this.loaded ??= new Map();
    this.loaded.set(cell, opened);
    this.queue.push(cell, bound);
  }

  /** Returns what all the long walks of its request have done. */
  private chargeRequest(): number {
    const spent = (workOfRequest.get(this.reads) ?? 0) + this.work - this.chargedWork;
    workOfRequest.set(this.reads, spent);
    this.chargedWork = this.work;
    return spent;
  }

  private async goOnAfter(pause: Promise<void>): Promise<boolean> {
    pausedWalks++;
    await pause;
    pausedWalks--;
    return this.goOn();
  }
}

/** The cells go on loading, for the next search. */
function giveUp(loading: Promise<void>[]): false {
  for (const each of loading) each.catch(() => {});
  return false;
}
