/** The numbers of each shop, in order. Postgres sends each as 8 big-endian bytes. */
export const RECORD = ['id', 'sort_key', 'x', 'y', 'z', 'latitude', 'longitude'] as const;

const WIDTH = RECORD.length;
const NO_ROWS: readonly number[] = [];

export interface LoadedLeaf {
  /** In base64. */
  records: string;
  /** The rows in each category, by its id. */
  categories: Record<string, number[]>;
}

/** The shops of one cell, as rows in the order of their sort keys and then their ids. */
export class Leaf {
  readonly count: number;
  private readonly numbers: Float64Array;
  /** The same bytes. An id is the first two of its row, low half first. */
  private readonly halves: Uint32Array;
  private readonly categories: LoadedLeaf['categories'];

  constructor({ records, categories }: LoadedLeaf) {
    // Copied, since a small Buffer is a slice of a shared one.
    const { buffer } = new Uint8Array(Buffer.from(records, 'base64').swap64());
    this.numbers = new Float64Array(buffer);
    this.halves = new Uint32Array(buffer);
    this.count = this.numbers.length / WIDTH;
    this.categories = categories;
  }

  get bytes(): number {
    const lists = Object.values(this.categories).reduce((sum, rows) => sum + 80 + 8 * rows.length, 0);
    return 500 + this.numbers.byteLength + lists;
  }

  rowsInCategory(id: string): readonly number[] {
    return this.categories[id] ?? NO_ROWS;
  }

  id(row: number): string {
    const [high, low] = [this.idHigh(row), this.idLow(row)];
    return high === 0 ? String(low) : String((BigInt(high) << 32n) | BigInt(low));
  }

  idHigh(row: number): number {
    return this.halves[row * WIDTH * 2 + 1] as number;
  }

  idLow(row: number): number {
    return this.halves[row * WIDTH * 2] as number;
  }

  sortKey(row: number): number {
    return this.numbers[row * WIDTH + 1] as number;
  }

  x(row: number): number {
    return this.numbers[row * WIDTH + 2] as number;
  }

  y(row: number): number {
    return this.numbers[row * WIDTH + 3] as number;
  }

  z(row: number): number {
    return this.numbers[row * WIDTH + 4] as number;
  }

  latitude(row: number): number {
    return this.numbers[row * WIDTH + 5] as number;
  }

  longitude(row: number): number {
    return this.numbers[row * WIDTH + 6] as number;
  }
}
