import { Bounds as Area, type LatLng, type Map as LeafletMap, type Point } from 'leaflet';
import type { VNode } from 'preact';
import { useMap } from './base-map.js';
import type { Bubble } from './cluster-layout.js';
import { type Bounds, nearestCopy } from './geometry.js';
import { Marker } from './marker.js';
import { MAX_NAME_LENGTH, useTowns } from './towns.js';
import { FIRST_TOWN_ZOOM } from './zooms.js';

const FIRST_SHOP_ZOOM = 12;
const LETTER_PIXELS = 6.5;
/** How many pixels below its point a label may stand, best first. */
const DROPS = { town: [0, 14, 28, -28], shop: [9, -37] };

interface Label {
  kind: 'town' | 'shop';
  name: string;
  at: LatLng;
}

const around = (middle: Point, x: number, y: number): Area =>
  new Area(middle.subtract([x, y]), middle.add([x, y]));

/** Moves each label to a free spot near its point, and leaves it out where there is none. */
function arrange(map: LeafletMap, labels: Label[], bubbles: Bubble[]): Label[] {
  const taken = bubbles.map(({ pixel, shop }) =>
    shop && shop.locationAccuracy !== 'TOWN'
      ? around(pixel.subtract([0, 14]), 10, 14)
      : around(pixel, 16, 16),
  );
  return labels.flatMap((label) => {
    const half = (label.name.length * LETTER_PIXELS) / 2;
    const free = DROPS[label.kind]
      .map((drop) => around(map.project(label.at).add([0, drop]), half, 7))
      .find((area) => map.getPixelBounds().contains(area) && !taken.some((other) => other.overlaps(area)));
    if (!free) return [];
    taken.push(free);
    return { ...label, at: map.unproject(free.getCenter()) };
  });
}

/** Outlines have no names, so the catalogue's own towns and shops give the map some. */
export function Labels({ bounds, bubbles }: { bounds: Bounds; bubbles: Bubble[] }): VNode {
  const { map, view } = useMap();
  const towns = useTowns(view.zoom < FIRST_TOWN_ZOOM ? undefined : bounds).map(
    ({ name, location }): Label => ({ kind: 'town', name, at: nearestCopy(location, map.getCenter().lng) }),
  );
  const shops = (view.zoom < FIRST_SHOP_ZOOM ? [] : bubbles).flatMap(({ shop, at }): Label[] =>
    shop?.name && shop.name.length <= MAX_NAME_LENGTH ? [{ kind: 'shop', name: shop.name, at }] : [],
  );
  return (
    <>
      {arrange(map, [...towns, ...shops], bubbles).map(({ kind, name, at }) => (
        <Marker key={at.toString()} at={at} level={-1}>
          <span class={`map-label ${kind}`} aria-hidden={kind === 'shop'}>
            {name}
          </span>
        </Marker>
      ))}
    </>
  );
}
