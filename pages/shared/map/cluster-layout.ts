import { LatLng, type LatLngBounds, type Map as LeafletMap, type Point } from 'leaflet';
import type { ClustersQuery } from './clusters.generated.js';
import { type Bounds, TILE, toBounds, toBox, WORLD } from './geometry.js';

export type Cluster = ClustersQuery['shopClusters'][number];

/** What is drawn: a cluster, with any that it would have covered. */
export interface Bubble {
  key: string;
  at: LatLng;
  pixel: Point;
  count: number;
  box: LatLngBounds;
  shop: Cluster['shop'];
}

/** The view, grown to whole tiles. A small pan then needs no request, and visitors share cached answers. */
export function tileBounds(map: LeafletMap): Bounds {
  const pixels = map.getPixelBounds();
  const from = pixels.getTopLeft().divideBy(TILE).floor().multiplyBy(TILE);
  const to = pixels.getBottomRight().divideBy(TILE).ceil().multiplyBy(TILE);
  const { lat: north, lng: west } = map.unproject(from);
  const { lat: south, lng: east } = map.unproject(to);
  return { ...(east - west < 360 ? { west, east } : WORLD), south, north };
}

/** Lays out each copy of the world that is in view. The server's squares are apart, but their means may touch. */
export function layOut(map: LeafletMap, clusters: Cluster[]): Bubble[] {
  const view = map.getBounds();
  const bubbles: Bubble[] = [];
  for (const { count, location, bounds, shop } of clusters.toSorted((a, b) => b.count - a.count)) {
    const { latitude, longitude } = location;
    const lastTurn = Math.floor((view.getEast() - longitude) / 360) + 1;
    for (let turn = Math.floor((view.getWest() - longitude) / 360); turn <= lastTurn; turn++) {
      const at = new LatLng(latitude, longitude + 360 * turn);
      const pixel = map.project(at);
      const box = toBox(bounds, turn);
      const cover = bubbles.find((other) => other.pixel.distanceTo(pixel) < (other.count > 1 ? 42 : 22));
      if (cover) Object.assign(cover, { count: cover.count + count, box: cover.box.extend(box), shop: null });
      else bubbles.push({ key: at.toString(), at, pixel, count, box, shop });
    }
  }
  // In reading order, which the Tab key follows.
  const shown = map.getPixelBounds().pad(0.02);
  return bubbles.filter(({ pixel }) => shown.contains(pixel)).sort((a, b) => a.pixel.y - b.pixel.y);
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
