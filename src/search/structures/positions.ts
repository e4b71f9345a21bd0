import { cosOf } from '../sphere.js';
import { inBatches, type Steps } from '../steps.js';
import { finestRowAt } from './grid.js';
import { LEAF_ROWS, leavesFor, type Mask, maskOf } from './masks.js';

/** What `boxes` holds for each node. The cosines are of its latitudes. */
export const [SOUTH, NORTH, WEST, EAST, LEAST_COS, MOST_COS, BOX] = [0, 1, 2, 3, 4, 5, 6] as const;

const SAMPLED_SHOPS = 32;

/**
 * Where a segment's shops are, as a k-d tree. Rows are numbered in its order, so it needs no pointers: node 1
 * is the root, node `n` has the children `2n` and `2n + 1`, and the leaves are the nodes from `firstLeaf` on.
 * A node with no location under it has its south above its north.
 */
export class Positions {
  readonly firstLeaf: number;
  readonly boxes: Float64Array;
  readonly located: Mask;
  /** Each shop's row in the finest `Grid`. */
  readonly gridRows: Int32Array;

  private constructor(
    readonly latitudes: Float64Array,
    readonly longitudes: Float64Array,
    locatedCount: number,
  ) {
    this.firstLeaf = 2 ** Math.ceil(Math.log2(Math.max(leavesFor(latitudes.length), 1)));
    this.boxes = new Float64Array(2 * this.firstLeaf * BOX);
    this.located = maskOf(latitudes.length, (row) => row < locatedCount);
    this.gridRows = new Int32Array(locatedCount);
  }

  /** Gives each shop a row, and says which shop took each. Those with no location, which is NaN, come last. */
  static *of(
    latitudeOfShop: Float64Array,
    longitudeOfShop: Float64Array,
  ): Steps<[positions: Positions, shopOfRow: Uint32Array]> {
    const count = latitudeOfShop.length;
    const points = {
      latitudes: new Float64Array(count).fill(Number.NaN),
      longitudes: new Float64Array(count).fill(Number.NaN),
      shops: new Uint32Array(count),
    };
    let located = 0;
    for (let shop = 0, last = count; shop < count; shop++) {
      if (Number.isNaN(latitudeOfShop[shop])) points.shops[--last] = shop;
      else {
        points.latitudes[located] = latitudeOfShop[shop] as number;
        points.longitudes[located] = longitudeOfShop[shop] as number;
        points.shops[located++] = shop;
      }
    }
    const positions = new Positions(points.latitudes, points.longitudes, located);
    for (let span = positions.firstLeaf * LEAF_ROWS; span > LEAF_ROWS; span /= 2) {
      yield* inBatches(Math.ceil(located / span), Math.ceil(65_536 / span), (from, to) => {
        for (let first = from * span; first < to * span; first += span)
          split(points, first, first + span / 2, Math.min(first + span, located));
      });
    }
    yield* inBatches(positions.firstLeaf, 1024, (from, to) => {
      for (let leaf = from; leaf < to; leaf++) positions.measureLeaf(leaf, located);
    });
    for (let node = positions.firstLeaf - 1; node > 0; node--) positions.measureParent(node);
    return [positions, points.shops];
  }

  private measureLeaf(leaf: number, located: number): void {
    let [south, north, west, east] = [90, -90, 180, -180];
    for (let row = leaf * LEAF_ROWS; row < Math.min((leaf + 1) * LEAF_ROWS, located); row++) {
      const [latitude, longitude] = [this.latitudes[row] as number, this.longitudes[row] as number];
      south = Math.min(south, latitude);
      north = Math.max(north, latitude);
      west = Math.min(west, longitude);
      east = Math.max(east, longitude);
      this.gridRows[row] = finestRowAt(latitude);
    }
    this.setBox(this.firstLeaf + leaf, south, north, west, east);
  }

  private measureParent(node: number): void {
    const both = (side: number): [number, number] => [
      this.boxes[2 * node * BOX + side] as number,
      this.boxes[(2 * node + 1) * BOX + side] as number,
    ];
    const [south, west] = [Math.min(...both(SOUTH)), Math.min(...both(WEST))];
    this.setBox(node, south, Math.max(...both(NORTH)), west, Math.max(...both(EAST)));
  }

  private setBox(node: number, south: number, north: number, west: number, east: number): void {
    const [southCos, northCos] = [cosOf(south), cosOf(north)];
    const mostCos = south < 0 && north > 0 ? 1 : Math.max(southCos, northCos);
    this.boxes.set([south, north, west, east, Math.min(southCos, northCos), mostCos], node * BOX);
  }
}

interface Points {
  readonly latitudes: Float64Array;
  readonly longitudes: Float64Array;
  readonly shops: Uint32Array;
}

/** Moves the points that are lowest along the longer side to before `middle`. It is quickselect. */
function split(points: Points, from: number, middle: number, to: number): void {
  if (middle >= to) return;
  const { latitudes, longitudes, shops } = points;
  const width = spreadOf(longitudes, from, to) * cosOf(latitudes[from] as number);
  const [keys, others] =
    width > spreadOf(latitudes, from, to) ? [longitudes, latitudes] : [latitudes, longitudes];
  for (let [left, right] = [from, to - 1]; left < right; ) {
    // A fixed choice would take quadratic time on shops that come in some order.
    const pivot = keys[left + Math.floor(Math.random() * (right - left + 1))] as number;
    let [low, high] = [left, right];
    while (low <= high) {
      while ((keys[low] as number) < pivot) low++;
      while ((keys[high] as number) > pivot) high--;
      if (low > high) break;
      swap(keys, low, high);
      swap(others, low, high);
      const shop = shops[low] as number;
      shops[low++] = shops[high] as number;
      shops[high--] = shop;
    }
    if (high < middle) left = low;
    if (middle < low) right = high;
  }
}

function swap(values: Float64Array, a: number, b: number): void {
  const value = values[a] as number;
  values[a] = values[b] as number;
  values[b] = value;
}

function spreadOf(values: Float64Array, from: number, to: number): number {
  let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let at = from, stride = Math.ceil((to - from) / SAMPLED_SHOPS); at < to; at += stride) {
    least = Math.min(least, values[at] as number);
    most = Math.max(most, values[at] as number);
  }
  return most - least;
}
