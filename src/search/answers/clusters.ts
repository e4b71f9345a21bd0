import { between } from '../../catalog/rules.js';
import { check } from '../../catalog/validation.js';
import { type Bounds, boundsInput } from '../area.js';
import { idAt, type Segment } from '../index/segment.js';
import type { Selection } from '../matching/selection.js';
import type { Point } from '../sphere.js';
import type { Steps } from '../steps.js';
import { FINEST_ZOOM, finestColumnAt, squaresIn } from '../structures/grid.js';
import { firstRow } from '../structures/masks.js';

export const MAX_CLUSTERS = 2500;
/** Positions are added up in whole centimetres, so that the order of adding cannot show in a mean. */
const UNITS_PER_DEGREE = 1e7;
const zoomInput = between(0, 30);

export interface Cluster extends Point, Bounds {
  count: number;
  /** Set if `count` is 1. */
  shopId: string | null;
}

export interface MapView {
  bounds: Bounds;
  zoom: number;
}

export function planMapView(bounds: unknown, zoom: number): MapView {
  return {
    bounds: check(boundsInput, bounds, 'bounds'),
    zoom: Math.min(check(zoomInput, zoom, 'zoom'), FINEST_ZOOM),
  };
}

export function mostClustersIn({ bounds, zoom }: MapView): number {
  return Math.min(squaresIn(bounds, zoom), MAX_CLUSTERS);
}

/** The matches in each square of the grid, from south to north and then from west to east. */
export function* clustersOf(selection: Selection, { bounds, zoom }: MapView): Steps<Cluster[]> {
  const squares = new Squares(FINEST_ZOOM - zoom);
  yield* selection
    .and({ kind: 'inside', bounds })
    .each((matches) => matches.eachMatch((leaf, bits) => squares.add(matches.segment, leaf, bits)));
  return squares
    .all()
    .sort((a, b) => a.gridRow - b.gridRow || a.gridColumn - b.gridColumn)
    .map((square) => square.cluster());
}

class Square {
  count = 0;
  latitudes = 0;
  longitudes = 0;
  south = Number.POSITIVE_INFINITY;
  north = Number.NEGATIVE_INFINITY;
  west = Number.POSITIVE_INFINITY;
  east = Number.NEGATIVE_INFINITY;

  /** `segment` and `row` are those of its first shop. */
  constructor(
    public gridRow: number,
    public gridColumn: number,
    private readonly segment: Segment,
    private readonly row: number,
  ) {}

  addShop(latitude: number, longitude: number): void {
    this.count++;
    this.latitudes += Math.floor(latitude * UNITS_PER_DEGREE + 0.5);
    this.longitudes += Math.floor(longitude * UNITS_PER_DEGREE + 0.5);
    if (latitude < this.south) this.south = latitude;
    if (latitude > this.north) this.north = latitude;
    if (longitude < this.west) this.west = longitude;
    if (longitude > this.east) this.east = longitude;
  }

  addSquare(other: Square): void {
    this.count += other.count;
    this.latitudes += other.latitudes;
    this.longitudes += other.longitudes;
    this.south = Math.min(this.south, other.south);
    this.north = Math.max(this.north, other.north);
    this.west = Math.min(this.west, other.west);
    this.east = Math.max(this.east, other.east);
  }

  cluster(): Cluster {
    const { count, south, west, north, east } = this;
    const mean = (sum: number, least: number, most: number): number =>
      Math.max(Math.min(Math.round(sum / count) / UNITS_PER_DEGREE, most), least);
    const [latitude, longitude] = [mean(this.latitudes, south, north), mean(this.longitudes, west, east)];
    const shopId = count === 1 ? idAt(this.segment, this.row) : null;
    return { count, latitude, longitude, south, west, north, east, shopId };
  }
}

/** Whenever there are too many, it goes on at the next lower zoom, and so ends at the highest that has few enough. */
class Squares {
  /** By row, and then by column. */
  private squares = new Map<number, Map<number, Square>>();
  private count = 0;

  /** `shift` is how many zooms it is below the finest. */
  constructor(private shift: number) {}

  all(): Square[] {
    const all: Square[] = [];
    for (const row of this.squares.values()) for (const square of row.values()) all.push(square);
    return all;
  }

  add(segment: Segment, leaf: number, bits: number): void {
    const { latitudes, longitudes, gridRows } = segment.positions;
    const { shift } = this;
    let square: Square | undefined;
    for (let rest = bits; rest !== 0; rest &= rest - 1) {
      const row = firstRow(leaf, rest);
      const longitude = longitudes[row] as number;
      const gridRow = (gridRows[row] as number) >> shift;
      const gridColumn = finestColumnAt(longitude) >> shift;
      if (square?.gridRow !== gridRow || square.gridColumn !== gridColumn)
        square =
          this.squares.get(gridRow)?.get(gridColumn) ??
          this.put(new Square(gridRow, gridColumn, segment, row));
      square.addShop(latitudes[row] as number, longitude);
    }
    while (this.count > MAX_CLUSTERS) this.zoomOut();
  }

  private put(square: Square): Square {
    const row = this.squares.get(square.gridRow) ?? new Map<number, Square>();
    this.squares.set(square.gridRow, row.set(square.gridColumn, square));
    this.count++;
    return square;
  }

  private zoomOut(): void {
    const smaller = this.all();
    this.squares = new Map();
    this.count = 0;
    this.shift++;
    for (const square of smaller) {
      square.gridRow >>= 1;
      square.gridColumn >>= 1;
      const known = this.squares.get(square.gridRow)?.get(square.gridColumn);
      if (known) known.addSquare(square);
      else this.put(square);
    }
  }
}
