import type { Hit, Page, Position } from '../search/search.js';
import type { Cell } from './cell.js';
import type { Layer, LayeredLeaf } from './layers.js';
import type { Leaf } from './leaf.js';
import type { Matcher, RowTest } from './matcher.js';
import type { Visitor } from './walk.js';

/** Takes the rows of one leaf. */
export interface RowSink {
  /** No row with a higher sort key is wanted. */
  readonly limit: number;
  offer(row: number, sortKey: number): void;
}

/** An order as cells give it. */
export interface CellOrder {
  readonly layer?: Layer;
  /** For an order that leads to some cells before others, and so needs no limit on the area. */
  leastIn?(cell: Cell): number;
  sortKeyOf(leaf: LayeredLeaf, row: number): number;
  /** Offers rows until the rest are past the limit, where it can tell. Returns how many it looked at. */
  scan?(leaf: LayeredLeaf, sink: RowSink): number;
}

/** A place in an order. An id is in two halves, since it may be too large for a number. */
interface Place {
  readonly sortKey: number;
  readonly idHigh: number;
  readonly idLow: number;
}

interface Candidate extends Place {
  readonly leaf: Leaf;
  readonly row: number;
}

/** Collects the first matches after a cursor, and one more, which tells whether another page follows. */
export class PageCollector implements Visitor, RowSink {
  readonly layers: Layer[];
  limit = Number.POSITIVE_INFINITY;
  private readonly best: Candidate[] = [];
  private readonly after: Place | undefined;
  /** The leaf that is being visited, and the test of its rows. */
  private leaf: Leaf | undefined;
  private test: RowTest | true = true;

  constructor(
    private readonly matcher: Matcher,
    private readonly order: CellOrder,
    private readonly first: number,
    after: Position | undefined,
  ) {
    this.layers = matcher.layersWith(order.layer);
    this.after = after && {
      sortKey: Number(after.sortKey),
      idHigh: Number(BigInt(after.id) >> 32n),
      idLow: Number(BigInt(after.id) & 0xffffffffn),
    };
  }

  boundOf(cell: Cell): number | undefined {
    if (!this.matcher.mayHold(cell)) return undefined;
    return this.order.leastIn?.(cell) ?? Number.NEGATIVE_INFINITY;
  }

  visit(layered: LayeredLeaf): number {
    const { matcher, order } = this;
    const test = matcher.within(layered);
    if (test === false) return 0;
    this.leaf = layered.leaf;
    this.test = test;

    const rows = matcher.candidatesIn(layered.leaf);
    if (!rows && order.scan) return order.scan(layered, this);
    const length = rows?.length ?? layered.leaf.count;
    for (let index = 0; index < length; index++) {
      const row = rows ? (rows[index] as number) : index;
      this.offer(row, order.sortKeyOf(layered, row));
    }
    return length;
  }

  offer(row: number, sortKey: number): void {
    if (sortKey > this.limit || (this.test !== true && !this.test(row))) return;
    const { best, first, after } = this;
    const leaf = this.leaf as Leaf;
    const candidate = { sortKey, idHigh: leaf.idHigh(row), idLow: leaf.idLow(row), leaf, row };
    if (after && !precedes(after, candidate)) return;
    let place = Math.min(best.length, first + 1);
    if (place > first && !precedes(candidate, best[--place] as Candidate)) return;
    for (; place > 0 && precedes(candidate, best[place - 1] as Candidate); place--)
      best[place] = best[place - 1] as Candidate;
    best[place] = candidate;
    if (best.length > first) this.limit = (best[first] as Candidate).sortKey;
  }

  page(distanceOf: ((leaf: Leaf, row: number) => number) | undefined): Page {
    const hits: Hit[] = [];
    this.best.slice(0, this.first).forEach(({ leaf, row, sortKey, idHigh, idLow }, place, best) => {
      // A shop that is being moved can be in two leaves for a moment.
      for (let earlier = 0; earlier < place; earlier++) {
        if (best[earlier]?.idLow === idLow && best[earlier]?.idHigh === idHigh) return;
      }
      hits.push({ id: leaf.id(row), sortKey, distanceMeters: distanceOf?.(leaf, row) ?? null });
    });
    return { hits, hasMore: this.best.length > this.first };
  }
}

function precedes(a: Place, b: Place): boolean {
  if (a.sortKey !== b.sortKey) return a.sortKey < b.sortKey;
  return a.idHigh === b.idHigh ? a.idLow < b.idLow : a.idHigh < b.idHigh;
}
