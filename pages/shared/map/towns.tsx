import { Bounds as Area, type LatLng, type Map as LeafletMap, type Point } from 'leaflet';
import type { VNode } from 'preact';
import { useQuery } from '../use-query.js';
import { useMap } from './base-map.js';
import type { Bubble } from './cluster-layout.js';
import { type Bounds, nearestCopy } from './geometry.js';
import { Marker } from './marker.js';
import { type TownFragment, TownNamesDocument, TownsDocument } from './towns.generated.js';

/** Any further out, the countries' shapes are enough to go by. */
const FIRST_ZOOM = 5;
/** The variables of the Towns query. */
const SLOTS = [...'abcdefghij'] as const;
const MAX_NAME_LENGTH = 30;
const LETTER_PIXELS = 7;

const around = (middle: Point, x: number, y: number): Area =>
  new Area(middle.subtract([x, y]), middle.add([x, y]));

/** Puts each name on its town or right beside it, and leaves it out where there is no room. */
function place(map: LeafletMap, towns: TownFragment[], bubbles: Bubble[]): Map<string, LatLng> {
  const taken = bubbles.map(({ pixel, shop }) =>
    shop ? around(pixel.subtract([0, 14]), 10, 14) : around(pixel, 16, 16),
  );
  const labels = new Map<string, LatLng>();
  for (const { name, location } of towns) {
    const town = map.project(nearestCopy(location, map.getCenter().lng));
    if (labels.has(name) || !map.getPixelBounds().contains(town)) continue;
    const half = (name.length * LETTER_PIXELS) / 2;
    const offsets: [number, number][] = [
      [0, 0],
      [0, 14],
      [0, 28],
      [0, -28],
      [half + 24, 0],
      [-half - 24, 0],
      [0, 38],
    ];
    const free = offsets
      .map((offset) => around(town.add(offset), half, 7))
      .find((area) => !taken.some((other) => other.overlaps(area)));
    if (!free) continue;
    taken.push(free);
    labels.set(name, map.unproject(free.getCenter()));
  }
  return labels;
}

/** Outlines have no names, so the towns with the most shops give the map some. */
export function Towns({ bounds, bubbles }: { bounds: Bounds; bubbles: Bubble[] }): VNode {
  const { map, view } = useMap();
  const largest = useQuery(TownNamesDocument, view.zoom < FIRST_ZOOM ? undefined : { bounds }).data;
  const names = (largest?.searchShops.facets.cities ?? [])
    .map(({ value }) => value)
    .filter((name) => name.length <= MAX_NAME_LENGTH);
  // A spare slot repeats the first name, which costs the server nothing more.
  const slots = Object.fromEntries(SLOTS.map((slot, index) => [slot, names[index] ?? names[0]]));
  const { data } = useQuery(TownsDocument, names.length > 0 ? slots : undefined);
  const towns = Object.values(data ?? {})
    .flat()
    .filter(({ name }) => names.includes(name));

  return (
    <>
      {[...place(map, towns, bubbles)].map(([name, at]) => (
        <Marker key={name} at={at} level={-1}>
          <span class="map-town">{name}</span>
        </Marker>
      ))}
    </>
  );
}
