/** One number for each row of a leaf, or NaN where its shop has none. */
export class Numbers {
  readonly values: Float64Array;
  private readonly sorted: { [sign: number]: Uint16Array } = {};

  constructor(values: (number | null)[]) {
    this.values = Float64Array.from(values, (value) => value ?? Number.NaN);
  }

  get bytes(): number {
    return 500 + 12 * this.values.length;
  }

  /** With a `sign` of -1 the highest value comes first. A shop with none comes last either way. */
  sortKey(row: number, sign: number): number {
    const value = this.values[row] as number;
    return Number.isNaN(value) ? Number.POSITIVE_INFINITY : sign * value;
  }

  rowsBySortKey(sign: number): Uint16Array {
    this.sorted[sign] ??= Uint16Array.from(this.values.keys()).sort(
      (a, b) => this.sortKey(a, sign) - this.sortKey(b, sign),
    );
    return this.sorted[sign];
  }
}

export interface LoadedLabels<Label> {
  distinct: Label[];
  /** For each row, the place of its label in `distinct`. */
  places: number[];
}

export function toLabels<Label>(ofEachRow: Label[]): LoadedLabels<Label> {
  const [distinct, placeOf] = [[] as Label[], new Map<string, number>()];
  const places = ofEachRow.map((label) => {
    const key = JSON.stringify(label);
    if (!placeOf.has(key)) placeOf.set(key, distinct.push(label) - 1);
    return placeOf.get(key) as number;
  });
  return { distinct, places };
}

/** A value that many rows of a leaf share, such as a town. Each is kept, and tested, once. */
export class Labels<Label> {
  readonly bytes: number;
  private readonly distinct: readonly Label[];
  private readonly places: Uint16Array;
  /** How many rows have each label. */
  private readonly totals: number[];

  constructor({ distinct, places }: LoadedLabels<Label>, bytesOf: (label: Label) => number) {
    this.distinct = distinct;
    this.places = new Uint16Array(places);
    this.totals = this.countsOf(places.keys());
    this.bytes = distinct.reduce((sum, label) => sum + bytesOf(label), 400 + this.places.byteLength);
  }

  /** A test of rows, or the one answer that all would get. */
  where(holds: (label: Label) => boolean): ((row: number) => boolean) | boolean {
    const verdicts = this.distinct.map(holds);
    if (!verdicts.includes(!verdicts[0])) return verdicts[0] as boolean;
    return (row) => verdicts[this.places[row] as number] as boolean;
  }

  /** Tells how many of these rows have each label. Undefined stands for all rows. */
  count(rows: Iterable<number> | undefined, add: (label: Label, count: number) => void): void {
    (rows ? this.countsOf(rows) : this.totals).forEach((count, place) => {
      if (count > 0) add(this.distinct[place] as Label, count);
    });
  }

  private countsOf(rows: Iterable<number>): number[] {
    const counts = this.distinct.map(() => 0);
    for (const row of rows) (counts[this.places[row] as number] as number)++;
    return counts;
  }
}
