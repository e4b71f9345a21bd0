import { sql } from 'drizzle-orm';
import { andThen, type MaybePromise } from '../../base/time.js';
import type { Reads } from '../../cache/index.js';
import { rowsOf } from '../../db/database.js';
import type { LayeredLeaf } from '../cells/layers.js';
import { Extent, type Leaf } from '../cells/leaf.js';
import { AllMatches, type Matcher, type Rows } from '../cells/matcher.js';
import { EFFORTS } from '../cells/walk.js';
import { between } from '../rules.js';
import { check } from '../validation.js';
import { type Bounds, boundsInput } from './area.js';
import { type Filter, withoutOrigin } from './filter.js';
import { Grid } from './grid.js';
import type { Answerer, Question } from './question.js';
import type { Point } from './sphere.js';

export const MAX_CLUSTERS = 2500;
/** Squares are about 2 m wide here, and get no smaller. */
const FINEST_ZOOM = 22;
const zoomInput = between(0, 30);

export interface Cluster extends Point, Bounds {
  count: number;
  /** Set if `count` is 1. */
  shopId: string | null;
}

export interface MapView {
  filter: Filter & { view: Bounds };
  zoom: number;
}

export function planMapView(bounds: unknown, zoom: number, filter: Filter): MapView {
  return {
    filter: { ...withoutOrigin(filter), view: check(boundsInput, bounds, 'bounds') },
    zoom: Math.min(check(zoomInput, zoom, 'zoom'), FINEST_ZOOM),
  };
}

export function mostClustersIn({ filter, zoom }: MapView): number {
  return Math.min(new Grid(zoom).squaresIn(filter.view), MAX_CLUSTERS);
}

const TOO_MANY = 'too many';

type Clusters = Cluster[] | typeof TOO_MANY;

/** Where a view has too many clusters, it gets those of the highest zoom that has few enough. */
export function clustersThatFit(answer: Answerer<MapView, Clusters>): Answerer<MapView, Cluster[]> {
  const bisect = async (reads: Reads, { filter, zoom }: MapView): Promise<Cluster[]> => {
    let fits = zoom - 1;
    while (new Grid(fits).squaresIn(filter.view) > MAX_CLUSTERS) fits--;
    let best: Clusters | undefined;
    for (let tooHigh = zoom; tooHigh - fits > 1; ) {
      const middle = (fits + tooHigh) >> 1;
      const clusters = await answer(reads, { filter, zoom: middle });
      if (clusters === TOO_MANY) tooHigh = middle;
      else [fits, best] = [middle, clusters];
    }
    return (best ?? (await answer(reads, { filter, zoom: fits }))) as Cluster[];
  };
  return (reads, view): MaybePromise<Cluster[]> =>
    andThen(answer(reads, view), (clusters) => (clusters === TOO_MANY ? bisect(reads, view) : clusters));
}

/** The matches in each square of the grid, from south to north and then from west to east. */
export const CLUSTERS: Question<MapView, Clusters> = {
  name: 'clusters',
  reads: () => [],
  isEmpty: (clusters) => clusters.length === 0,

  inCells({ zoom }, matcher) {
    const visitor = new Clusterer(matcher, new Grid(zoom));
    return { visitor, effort: EFFORTS.heavy, answer: () => visitor.clusters() };
  },

  async inSql(db, { zoom }, candidates) {
    const matches = await candidates.decide(db);
    const square = new Grid(zoom).sql;
    const squares = await rowsOf<Square>(
      db,
      sql`select count(*)::int, sum(latitude) as latitudes, sum(longitude) as longitudes, min(id)::text as "shopId",
          min(latitude) as south, min(longitude) as west, max(latitude) as north, max(longitude) as east
        from ${matches.rows} group by ${square} order by ${square} limit ${MAX_CLUSTERS + 1}`,
    );
    return squares.length > MAX_CLUSTERS ? TOO_MANY : squares.map(clusterOf);
  },
};

class Square extends Extent {
  constructor(readonly shopId: string) {
    super();
  }
}

function clusterOf({ count, latitudes, longitudes, south, west, north, east, shopId }: Square): Cluster {
  // To a centimetre, which hides the order in which the sum was made.
  const mean = (sum: number, least: number, most: number): number =>
    Math.max(Math.min(Math.round((sum / count) * 1e7) / 1e7, most), least);
  const [latitude, longitude] = [mean(latitudes, south, north), mean(longitudes, west, east)];
  return { count, latitude, longitude, south, west, north, east, shopId: count === 1 ? shopId : null };
}

class Clusterer extends AllMatches {
  /** By row, and then by column. */
  private readonly squares = new Map<number, Map<number, Square>>();
  private count = 0;

  constructor(
    matcher: Matcher,
    private readonly grid: Grid,
  ) {
    super(matcher);
  }

  clusters(): Clusters {
    if (this.count > MAX_CLUSTERS) return TOO_MANY;
    return inOrder(this.squares).flatMap(inOrder).map(clusterOf);
  }

  protected add({ leaf }: LayeredLeaf, rows: Rows): number {
    const { grid } = this;
    const { extent } = leaf;
    const length = rows?.length ?? leaf.count;
    const southmost = grid.row(leaf.z(0));
    const isOneRow = southmost === grid.row(leaf.z(leaf.count - 1));
    if (!rows && isOneRow && grid.column(extent.west) === grid.column(extent.east)) {
      this.squareOf(leaf, 0, southmost).add(extent);
      return 0;
    }
    for (let index = 0; index < length; index++) {
      const row = rows ? (rows[index] as number) : index;
      this.squareOf(leaf, row, isOneRow ? southmost : grid.row(leaf.z(row))).addShop(
        leaf.latitude(row),
        leaf.longitude(row),
      );
    }
    return length;
  }

  private squareOf(leaf: Leaf, row: number, gridRow: number): Square {
    const column = this.grid.column(leaf.longitude(row));
    const known = this.squares.get(gridRow)?.get(column);
    if (known) return known;
    const square = new Square(leaf.id(row));
    this.squares.set(gridRow, (this.squares.get(gridRow) ?? new Map()).set(column, square));
    // This ends the walk.
    if (++this.count > MAX_CLUSTERS) this.limit = -1;
    return square;
  }
}

function inOrder<Value>(map: Map<number, Value>): Value[] {
  return [...map].sort(([a], [b]) => a - b).map(([, value]) => value);
}
