import type { CellTest } from '../search/filters.js';
import type { CellOrder } from '../search/orders.js';
import type { Hit, Page, Position } from '../search/search.js';
import type { Cell } from './cell.js';
import type { Leaf } from './leaf.js';
import type { Visitor } from './walk.js';

/** All the conditions of a filter, for cells. */
export class Matcher {
  private readonly listed: CellTest | undefined;
  private readonly rowTests: CellTest[];

  constructor(private readonly tests: CellTest[]) {
    this.listed = tests.find((test) => test.rowsOf);
    this.rowTests = tests.filter((test) => test !== this.listed);
  }

  mayHold(cell: Cell): boolean {
    for (const test of this.tests) if (test.mayHold && !test.mayHold(cell)) return false;
    return true;
  }

  /** The rows worth testing, in order. Undefined stands for all. */
  rowsOf(leaf: Leaf): readonly number[] | undefined {
    return this.listed?.rowsOf?.(leaf);
  }

  matches(leaf: Leaf, row: number): boolean {
    for (const test of this.rowTests) {
      if (test.matches?.(leaf, row) === false || test.rowsOf?.(leaf).includes(row) === false) return false;
    }
    return true;
  }
}

export class Counter implements Visitor {
  readonly limit = 0;
  count = 0;

  constructor(private readonly matcher: Matcher) {}

  boundOf(cell: Cell): number | undefined {
    return this.matcher.mayHold(cell) ? 0 : undefined;
  }

  visit(leaf: Leaf): number {
    const rows = this.matcher.rowsOf(leaf);
    const length = rows?.length ?? leaf.count;
    for (let index = 0; index < length; index++)
      if (this.matcher.matches(leaf, rows?.[index] ?? index)) this.count++;
    return length;
  }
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
export class PageCollector implements Visitor {
  limit = Number.POSITIVE_INFINITY;
  private readonly best: Candidate[] = [];
  private readonly after: Place | undefined;

  /** Without an `order`, rows go by the sort keys that their leaves hold. */
  constructor(
    private readonly matcher: Matcher,
    private readonly order: CellOrder | undefined,
    private readonly first: number,
    after: Position | undefined,
  ) {
    const id = BigInt(after?.id ?? 0);
    this.after = after && {
      sortKey: Number(after.sortKey),
      idHigh: Number(id >> 32n),
      idLow: Number(id & 0xffffffffn),
    };
  }

  boundOf(cell: Cell): number | undefined {
    if (!this.matcher.mayHold(cell)) return undefined;
    return this.order ? this.order.leastIn(cell) : Number.NEGATIVE_INFINITY;
  }

  visit(leaf: Leaf): number {
    const { matcher, order } = this;
    const rows = matcher.rowsOf(leaf);
    const length = rows?.length ?? leaf.count;
    for (let index = 0; index < length; index++) {
      const row = rows ? (rows[index] as number) : index;
      const sortKey = order ? order.sortKeyOf(leaf, row) : leaf.sortKey(row);
      if (sortKey <= this.limit) {
        if (matcher.matches(leaf, row))
          this.offer({ sortKey, idHigh: leaf.idHigh(row), idLow: leaf.idLow(row), leaf, row });
      } else if (!order) return index;
    }
    return length;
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

  private offer(candidate: Candidate): void {
    const { best, first, after } = this;
    if (after && !precedes(after, candidate)) return;
    let place = Math.min(best.length, first + 1);
    if (place > first && !precedes(candidate, best[--place] as Candidate)) return;
    for (; place > 0 && precedes(candidate, best[place - 1] as Candidate); place--)
      best[place] = best[place - 1] as Candidate;
    best[place] = candidate;
    if (best.length > first) this.limit = (best[first] as Candidate).sortKey;
  }
}

function precedes(a: Place, b: Place): boolean {
  if (a.sortKey !== b.sortKey) return a.sortKey < b.sortKey;
  return a.idHigh === b.idHigh ? a.idLow < b.idLow : a.idHigh < b.idHigh;
}
