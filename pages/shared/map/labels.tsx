import { Bounds as Area, type LatLng, type Map as LeafletMap, type Point } from 'leaflet';
import type { VNode } from 'preact';
import { useQuery } from '../use-query.js';
import { useMap } from './base-map.js';
import type { Bubble } from './cluster-layout.js';
import { type Bounds, nearestCopy, toBox } from './geometry.js';
import { Marker } from './marker.js';
import { TownNamesDocument, TownsDocument } from './towns.generated.js';

/** Any further out, the countries' shapes are enough to go by. */
const FIRST_TOWN_ZOOM = 5;
const FIRST_SHOP_ZOOM = 12;
/** The variables of the Towns query. */
const SLOTS = [...'abcdefghij'];
const MAX_NAME_LENGTH = 40;
const LETTER_PIXELS = 6.5;
/** How many pixels below its point a label may stand, best first. */
const DROPS = { town: [0, 14, 28, -28], shop: [9, -37] };

interface Label {
  kind: 'town' | 'shop';
  name: string;
  at: LatLng;
}

/** The towns with the most shops inside the bounds. */
function useTowns(bounds: Bounds | undefined): Label[] {
  const largest = useQuery(TownNamesDocument, bounds && { bounds }).data;
  const names = (largest?.searchShops.facets.cities ?? [])
    .map(({ value }) => value)
    .filter((name) => name.length <= MAX_NAME_LENGTH);
  // A spare slot repeats the first name, which needs no further search.
  const slots = Object.fromEntries(SLOTS.map((slot, index) => [slot, names[index] ?? names[0]]));
  const places = Object.values(useQuery(TownsDocument, names[0] ? slots : undefined).data ?? {}).flat();
  if (!bounds) return [];
  const box = toBox(bounds);
  const inside = places
    .map(
      ({ name, location }): Label => ({ kind: 'town', name, at: nearestCopy(location, box.getCenter().lng) }),
    )
    .filter(({ at }) => box.contains(at));
  // Of namesakes, the largest comes first.
  return names.flatMap((name) => inside.find((town) => town.name === name) ?? []);
}

const around = (middle: Point, x: number, y: number): Area =>
  new Area(middle.subtract([x, y]), middle.add([x, y]));

/** Moves each label to a free spot near its point, and leaves it out where there is none. */
function arrange(map: LeafletMap, labels: Label[], bubbles: Bubble[]): Label[] {
  const taken = bubbles.map(({ pixel, shop }) =>
    shop ? around(pixel.subtract([0, 14]), 10, 14) : around(pixel, 16, 16),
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
  const towns = useTowns(view.zoom < FIRST_TOWN_ZOOM ? undefined : bounds);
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
