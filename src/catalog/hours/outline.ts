export type Ring = [longitude: number, latitude: number][];

/** The map's coordinates are whole millionths of a degree. */
const SCALE = 1e6;
const EDGES_PER_CHAIN = 16;
const CHAIN_LENGTH = 2 * (EDGES_PER_CHAIN + 1);

/**
 * An area, packed for quick tests of points. Its border is cut into short chains of edges, and a test
 * reads only the chains that span the point's latitude.
 */
export class Outline {
  /** The lowest and highest latitude of each chain, and after all those, each chain's points. */
  private readonly numbers: Int32Array;
  private readonly chains: number;

  /** Each ring ends on its first point. One that lies within another is a hole. */
  constructor(rings: readonly Ring[]) {
    this.chains = rings.reduce((sum, ring) => sum + Math.ceil((ring.length - 1) / EDGES_PER_CHAIN), 0);
    this.numbers = new Int32Array(this.chains * (2 + CHAIN_LENGTH));
    let chain = 0;
    for (const ring of rings)
      for (let first = 0; first < ring.length - 1; first += EDGES_PER_CHAIN) this.pack(chain++, ring, first);
  }

  get bytes(): number {
    return this.numbers.byteLength;
  }

  /** Whether a line from the point to the east crosses the border an odd number of times. */
  contains(latitude: number, longitude: number): boolean {
    const { numbers, chains } = this;
    const [x, y] = [longitude * SCALE, latitude * SCALE];
    let isInside = false;
    for (let chain = 0; chain < chains; chain++) {
      if (y < (numbers[2 * chain] as number) || y >= (numbers[2 * chain + 1] as number)) continue;
      const start = this.startOf(chain);
      for (let at = start; at < start + 2 * EDGES_PER_CHAIN; at += 2) {
        const y1 = numbers[at + 1] as number;
        const y2 = numbers[at + 3] as number;
        if (y1 > y === y2 > y) continue;
        const x1 = numbers[at] as number;
        const x2 = numbers[at + 2] as number;
        if (x < x1 + ((y - y1) / (y2 - y1)) * (x2 - x1)) isInside = !isInside;
      }
    }
    return isInside;
  }

  private startOf(chain: number): number {
    return 2 * this.chains + chain * CHAIN_LENGTH;
  }

  /** A ring's last chain is filled up with its last point. */
  private pack(chain: number, ring: Ring, first: number): void {
    const { numbers } = this;
    let lowest = Number.POSITIVE_INFINITY;
    let highest = Number.NEGATIVE_INFINITY;
    for (let step = 0, at = this.startOf(chain); step <= EDGES_PER_CHAIN; step++) {
      const point = ring[Math.min(first + step, ring.length - 1)] as Ring[number];
      const y = Math.round(point[1] * SCALE);
      numbers[at++] = Math.round(point[0] * SCALE);
      numbers[at++] = y;
      lowest = Math.min(lowest, y);
      highest = Math.max(highest, y);
    }
    numbers[2 * chain] = lowest;
    numbers[2 * chain + 1] = highest;
  }
}
