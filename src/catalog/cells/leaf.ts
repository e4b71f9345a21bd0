/** The numbers of each shop, in order. Postgres sends each as 8 big-endian bytes. */
export const RECORD = ['id', 'x', 'y', 'z', 'latitude', 'longitude'] as const;

const WIDTH = RECORD.length;
const NO_ROWS = new Uint16Array();

export interface LoadedLeaf {
  members: string | null;
  /** In base64. */
  records: string;
  /** The rows in each category, by its id. */
  categories: Record<string, number[]>;
}

/** How many shops there are, the box around them, and the sums that give their middle. */
export class Extent {
  count = 0;
  latitudes = 0;
  longitudes = 0;
  south = Number.POSITIVE_INFINITY;
  west = Number.POSITIVE_INFINITY;
  north = Number.NEGATIVE_INFINITY;
  east = Number.NEGATIVE_INFINITY;

  addShop(latitude: number, longitude: number): void {
    this.count++;
    this.latitudes += latitude;
    this.longitudes += longitude;
    this.cover(latitude, longitude);
  }

  add(other: Extent): void {
    this.count += other.count;
    this.latitudes += other.latitudes;
    this.longitudes += other.longitudes;
    this.cover(other.south, other.west);
    this.cover(other.north, other.east);
  }

  private cover(latitude: number, longitude: number): void {
    if (latitude < this.south) this.south = latitude;
    if (latitude > this.north) this.north = latitude;
    if (longitude < this.west) this.west = longitude;
    if (longitude > this.east) this.east = longitude;
  }
}

/** The visible shops of one cell, as rows from south to north. */
export class Leaf {
  readonly count: number;
  /** A hash of its shops' ids and positions. A layer with the same one has the same rows. */
  readonly members: string | null;
  readonly extent = new Extent();
  readonly categoryIds: readonly string[];
  private readonly numbers: Float64Array;
  /** The same bytes. An id is the first two of its row, low half first. */
  private readonly halves: Uint32Array;
  /** The rows of each category in turn, and where each category's begin. */
  private readonly categoryRows: Uint16Array;
  private readonly categoryStarts = [0];

  constructor({ members, records, categories }: LoadedLeaf) {
    // Copied, since a small Buffer is a slice of a shared one.
    const { buffer } = new Uint8Array(Buffer.from(records, 'base64').swap64());
    this.numbers = new Float64Array(buffer);
    this.halves = new Uint32Array(buffer);
    this.count = this.numbers.length / WIDTH;
    this.members = members;
    for (let row = 0; row < this.count; row++) this.extent.addShop(this.latitude(row), this.longitude(row));

    const listed: number[] = [];
    for (const rows of Object.values(categories)) this.categoryStarts.push(listed.push(...rows));
    this.categoryIds = Object.keys(categories);
    this.categoryRows = new Uint16Array(listed);
  }

  get bytes(): number {
    return 900 + this.numbers.byteLength + this.categoryRows.byteLength + 30 * this.categoryIds.length;
  }

  rowsInCategory(id: string): Uint16Array {
    const index = this.categoryIds.indexOf(id);
    if (index < 0) return NO_ROWS;
    return this.categoryRows.subarray(this.categoryStarts[index], this.categoryStarts[index + 1]);
  }

  /** Takes a category's place in `categoryIds`. With `marked`, counts only the rows that have a 1 there. */
  countInCategoryAt(index: number, marked: Uint8Array | undefined): number {
    const [start, end] = [this.categoryStarts[index] as number, this.categoryStarts[index + 1] as number];
    if (!marked) return end - start;
    let count = 0;
    for (let at = start; at < end; at++) count += marked[this.categoryRows[at] as number] as number;
    return count;
  }

  /** The first row at this latitude or north of it, or else `count`. */
  firstRowFrom(latitude: number): number {
    let [low, high] = [0, this.count];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.latitude(middle) < latitude) low = middle + 1;
      else high = middle;
    }
    return low;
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

  x(row: number): number {
    return this.numbers[row * WIDTH + 1] as number;
  }

  y(row: number): number {
    return this.numbers[row * WIDTH + 2] as number;
  }

  z(row: number): number {
    return this.numbers[row * WIDTH + 3] as number;
  }

  latitude(row: number): number {
    return this.numbers[row * WIDTH + 4] as number;
  }

  longitude(row: number): number {
    return this.numbers[row * WIDTH + 5] as number;
  }
}
