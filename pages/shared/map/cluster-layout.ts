import {
  type LatLng,
  type LatLngBounds,
  type Map as LeafletMap,
  type Bounds as PixelBounds,
  Point,
} from 'leaflet';
import type { ClustersQuery } from './clusters.generated.js';
import { type Bounds, nearestCopy, toBounds, toBox } from './geometry.js';

export type Cluster = ClustersQuery['shopClusters'][number];

/** What is drawn: a cluster, with any that it would have covered. */
export interface Bubble {
  key: string;
  at: LatLng;
  pixel: Point;
  count: number;
  box: LatLngBounds;
  shop: Cluster['shop'];
  /** A pin at the upper edge hangs from its point, or it would be out of sight. */
  hangs: boolean;
}

/** From a cluster's middle to its rim, at the most. */
const RADIUS = 22;
const PIN_HEIGHT = 30;
const ZOOM_BUTTONS = new Point(44, 78);
const CREDIT_HEIGHT = 14;

/** Moves a cluster in from the edges and out from under the controls, so that its number can be read. */
function inSight({ x, y }: Point, view: PixelBounds): Point {
  const [from, to] = [
    view.getTopLeft().add([RADIUS, RADIUS]),
    view.getBottomRight().subtract([RADIUS, RADIUS]),
  ];
  const right = y < from.y + ZOOM_BUTTONS.y ? to.x - ZOOM_BUTTONS.x : to.x;
  return new Point(Math.max(from.x, Math.min(x, right)), Math.max(from.y, Math.min(y, to.y - CREDIT_HEIGHT)));
}

/**
 * Each cluster of the view is in one bubble, even where the world repeats, so the numbers add up to the list's.
 * The server's squares are apart, but their means may touch.
 */
export function layOut(map: LeafletMap, clusters: Cluster[]): Bubble[] {
  const view = map.getPixelBounds();
  const bubbles: Omit<Bubble, 'at' | 'hangs'>[] = [];
  for (const { count, location, bounds, shop } of clusters.toSorted((a, b) => b.count - a.count)) {
    const mean = nearestCopy(location, map.getCenter().lng);
    const exact = map.project(mean);
    // Until their answer comes, the clusters are those of the last view.
    if (!view.pad(0.02).contains(exact)) continue;
    const pixel = shop ? exact : inSight(exact, view);
    const box = toBox(bounds, Math.round((mean.lng - location.longitude) / 360));
    const cover = bubbles.find((other) => other.pixel.distanceTo(pixel) < (other.count > 1 ? 42 : 22));
    if (!cover) bubbles.push({ key: mean.toString(), pixel, count, box, shop });
    else {
      Object.assign(cover, { count: cover.count + count, pixel: inSight(cover.pixel, view), shop: null });
      cover.box.extend(box);
    }
  }
  // In reading order, which the Tab key follows.
  return bubbles
    .sort((a, b) => a.pixel.y - b.pixel.y)
    .map((bubble) => ({
      ...bubble,
      at: map.unproject(bubble.pixel),
      hangs: bubble.pixel.y - view.getTopLeft().y < PIN_HEIGHT,
    }));
}

/** A box within ±180, grown to the next 10 cm so that rounding leaves none of its shops outside. */
export function spotOf(box: LatLngBounds): Bounds {
  const { south, west, north, east } = toBounds(box);
  const shift = box.getCenter().wrap().lng - box.getCenter().lng;
  const edge = (degrees: number, outwards: number, limit: number): number =>
    Math.max(-limit, Math.min(limit, Math.round(degrees * 1e6 + outwards) / 1e6));
  return {
    south: edge(south, -1, 90),
    west: edge(west + shift, -1, 180),
    north: edge(north, 1, 90),
    east: edge(east + shift, 1, 180),
  };
}
