import { Bounds as Area, type LatLng, LatLngBounds, type Map as LeafletMap, Point } from 'leaflet';
import type { VNode } from 'preact';
import { formatDistance } from '../units.js';
import { useQuery } from '../use-query.js';
import { useMap } from './base-map.js';
import type { Bubble } from './cluster-layout.js';
import { type Bounds, type Location, nearestCopy, toBounds } from './geometry.js';
import { Marker } from './marker.js';
import { LAST_FINE_ZOOM } from './outlines.js';
import { TownsDocument } from './towns.generated.js';
import { FIRST_TOWN_ZOOM } from './zooms.js';

const MAX_NAME_LENGTH = 40;
/** How many pixels from its point a label may stand, best first. */
const SHIFTS = {
  town: [0, -20, 20, -40, 40]
    .flatMap((x) => [0, 16, 26, -26, 38, -38].map((y) => new Point(x, y)))
    .sort((a, b) => Math.hypot(a.x, a.y) - Math.hypot(b.x, b.y)),
  shop: [9, -37].map((y) => new Point(0, y)),
  sign: [0, 16, -16].map((y) => new Point(0, y)),
};
/** A view with fewer towns gets signs to the nearest. */
const FEW_TOWNS = 3;
/** Clockwise from east. */
const ARROWS = '→↘↓↙←↖↑↗';
/** Keeps a sign clear of the scale and the credit. */
const SIGN_MARGIN = new Point(8, 40);

/** What the labels keep clear of. */
interface Props {
  bubbles: Bubble[];
  origin?: Location | undefined;
}

interface Label {
  kind: keyof typeof SHIFTS;
  name: string;
  at: LatLng;
}

const ruler = document.createElement('canvas').getContext('2d') as CanvasRenderingContext2D;
ruler.font = '650 12px system-ui, sans-serif';

const halfWidthOf = (name: string): number => ruler.measureText(name).width / 2 + 2;

const around = (middle: Point, x: number, y: number): Area =>
  new Area(middle.subtract([x, y]), middle.add([x, y]));

/** Moves each label to a free spot near its point, and leaves it out where there is none. */
function arrange(map: LeafletMap, labels: Label[], { bubbles, origin }: Props): Label[] {
  const view = map.getPixelBounds();
  const taken = bubbles.map(({ pixel, shop, hangs }) =>
    shop && shop.locationAccuracy !== 'TOWN'
      ? around(pixel.add([0, hangs ? 14 : -14]), 10, 14)
      : around(pixel, 16, 16),
  );
  // The zoom buttons, the scale and the credit.
  taken.push(
    around(view.getTopRight(), 46, 80),
    around(view.getBottomLeft(), 80, 24),
    around(view.getBottomRight(), 230, 16),
  );
  if (origin) taken.push(around(map.project(nearestCopy(origin, map.getCenter().lng)), 8, 8));
  return labels.flatMap((label) => {
    const [point, half] = [map.project(label.at), halfWidthOf(label.name)];
    const free = SHIFTS[label.kind]
      .map((shift) => around(point.add(shift), half, 7))
      .find((area) => view.contains(area) && !taken.some((other) => other.overlaps(area)));
    if (!free) return [];
    taken.push(free);
    return { ...label, at: map.unproject(free.getCenter()) };
  });
}

/** Stands at the edge of the view, on the way to a town beyond it. */
function signTo(map: LeafletMap, { name, at }: Label): Label {
  const middle = map.getCenter();
  const way = map.project(at).subtract(map.project(middle));
  const arrow = ARROWS.at(Math.round((4 * Math.atan2(way.y, way.x)) / Math.PI));
  // Without its selector, a phone would draw the arrow as an emoji.
  const text = `${arrow}\ufe0e ${name} ${formatDistance(middle.distanceTo(at), 0)}`;
  const room = map.getSize().divideBy(2).subtract(SIGN_MARGIN);
  const share = Math.min((room.x - halfWidthOf(text)) / Math.abs(way.x), room.y / Math.abs(way.y));
  return { kind: 'sign', name: text, at: map.unproject(map.project(middle).add(way.multiplyBy(share))) };
}

/** The view, or from close up what it would hold at the last zoom that has outlines. */
function surroundingsOf(map: LeafletMap): Bounds {
  const zoom = Math.min(map.getZoom(), LAST_FINE_ZOOM);
  const [middle, half] = [map.project(map.getCenter(), zoom), map.getSize().divideBy(2)];
  return toBounds(
    new LatLngBounds(map.unproject(middle.subtract(half), zoom), map.unproject(middle.add(half), zoom)),
  );
}

function useTowns(bounds: Bounds | undefined): Label[] {
  const { map } = useMap();
  return (useQuery(TownsDocument, bounds && { bounds }).data?.towns ?? [])
    .filter(({ name }) => name.length <= MAX_NAME_LENGTH)
    .map(({ name, location }) => ({ kind: 'town', name, at: nearestCopy(location, map.getCenter().lng) }));
}

/** Outlines have no names, so towns and the catalogue's shops give the map some. */
export function Labels(props: Props): VNode {
  const { map, view } = useMap();
  const isClose = view.zoom > LAST_FINE_ZOOM;
  const distanceTo = ({ at }: Label): number => map.getCenter().distanceTo(at);
  const towns = useTowns(view.zoom < FIRST_TOWN_ZOOM ? undefined : view.bounds);
  const signs = useTowns(isClose ? surroundingsOf(map) : undefined)
    .filter(({ at }) => !map.getBounds().contains(at))
    .sort((a, b) => distanceTo(a) - distanceTo(b))
    .slice(0, Math.max(0, FEW_TOWNS - towns.length))
    .map((town) => signTo(map, town));
  const shops = (isClose ? props.bubbles : []).flatMap(({ shop, at }): Label[] =>
    shop?.name && shop.name.length <= MAX_NAME_LENGTH ? [{ kind: 'shop', name: shop.name, at }] : [],
  );
  return (
    <>
      {arrange(map, [...towns, ...shops, ...signs], props).map(({ kind, name, at }) => (
        <Marker key={at.toString()} at={at} level={-1}>
          <span class={`map-label ${kind}`} aria-hidden={kind === 'shop'}>
            {name}
          </span>
        </Marker>
      ))}
    </>
  );
}
