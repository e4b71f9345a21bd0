import type { Point } from 'leaflet';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { BaseMap, STREET_ZOOM, type Target, TILES_URL, useMap } from '../../shared/map/base-map.js';
import { useExtent } from '../../shared/map/extent.js';
import { type Bounds, type Location, nearestCopy, WORLD } from '../../shared/map/geometry.js';
import { Labels } from '../../shared/map/labels.js';
import { Marker } from '../../shared/map/marker.js';
import { DraggablePin } from '../../shared/map/pin.js';
import { joined, nameOf } from '../../shared/text.js';
import { useQuery } from '../../shared/use-query.js';
import { wrongFields } from '../ui/problems.js';
import { TextField } from '../ui/text-field.js';
import { ADDRESS_FIELDS } from './absences.js';
import type { Control, InputProps } from './control.js';
import { type FoundPlaceFragment, NeighboursDocument } from './location.generated.js';
import { readNumber, splitPosition } from './numbers.js';
import { PlaceFinder } from './place-finder.js';

type Typed = Record<keyof Location, string>;

/** Without street tiles there are only neighbours and towns to go by, which need a wider view. */
const DOOR_ZOOM = TILES_URL ? STREET_ZOOM : 14;
const TOWN_ZOOM = 12;
/** In pixels, the room that a neighbour's name takes. */
const [NAME_WIDTH, NAME_HEIGHT] = [144, 16];

function toTyped(location: Location | null): Typed {
  return { latitude: String(location?.latitude ?? ''), longitude: String(location?.longitude ?? '') };
}

function read(typed: Typed): Location | null {
  const latitude = readNumber(typed.latitude, 'small', 'location.latitude');
  const longitude = readNumber(typed.longitude, 'small', 'location.longitude');
  if (latitude !== null && longitude !== null) return { latitude, longitude };
  if (latitude === longitude) return null;
  const missing = latitude === null ? 'latitude' : 'longitude';
  throw wrongFields({ [`location.${missing}`]: 'Give both numbers, or neither.' });
}

function pinOf(typed: Typed): Location | null {
  try {
    const pin = read(typed);
    return pin && Math.abs(pin.latitude) <= 90 && Math.abs(pin.longitude) <= 180 ? pin : null;
  } catch {
    return null;
  }
}

function LocationInput({ typed, onChange, problems, shop }: InputProps<Typed>): JSX.Element {
  const pin = pinOf(typed);
  const zoom = shop?.accuracy === 'TOWN' ? TOWN_ZOOM : DOOR_ZOOM;
  const [target, setTarget] = useState<Target | null>(pin && { center: pin, zoom });
  const catalogue = useExtent(target ? undefined : {});

  /** The middle of a town is no door, so only an address moves the pin. */
  function show({ kind, location: center, bounds }: FoundPlaceFragment): void {
    setTarget(bounds ? unwrapped(bounds) : { center, zoom: kind === 'ADDRESS' ? DOOR_ZOOM : TOWN_ZOOM });
    if (kind === 'ADDRESS') onChange(toTyped(center));
  }

  const half = (label: string, name: keyof Location): JSX.Element => (
    <TextField
      label={label}
      value={typed[name]}
      problem={problems[`location.${name}`]}
      onChange={(text) => onChange({ ...typed, [name]: text })}
    />
  );

  function pastePosition(event: ClipboardEvent): void {
    const position = splitPosition(event.clipboardData?.getData('text') ?? '');
    if (!position) return;
    event.preventDefault();
    onChange({ latitude: position[0], longitude: position[1] });
  }

  return (
    <div class="location" onPaste={pastePosition}>
      {half('Latitude', 'latitude')}
      {half('Longitude', 'longitude')}
      <PlaceFinder
        address={joined(ADDRESS_FIELDS.map((name) => (shop?.typed(name) as string | undefined)?.trim()))}
        near={pin}
        onFound={show}
      />
      <div class="location-map">
        <BaseMap label="The shop’s position" target={target ?? catalogue.data ?? WORLD}>
          <DraggablePin location={pin} onChange={(moved) => onChange(toTyped(moved))} />
          <KeepInView pin={pin} />
          <Surroundings except={shop?.id} />
        </BaseMap>
      </div>
      <p class="hint">
        {pin
          ? 'Click the map, drag the pin, or move it with the arrow keys.'
          : 'Click the map, or type or paste a position.'}
      </p>
    </div>
  );
}

const unwrapped = (bounds: Bounds): Bounds => ({
  ...bounds,
  east: bounds.east + (bounds.east < bounds.west ? 360 : 0),
});

/** The nearest other shops, and towns where there are no tiles to name them. They take no clicks. */
function Surroundings({ except }: { except: string | undefined }): JSX.Element {
  const { map, view, ground } = useMap();
  const isClose = view.zoom >= TOWN_ZOOM;
  const { data } = useQuery(
    NeighboursDocument,
    isClose ? { bounds: view.bounds, near: view.center } : undefined,
  );
  const others = (data?.searchShops.edges ?? []).flatMap(({ node }) =>
    node.id !== except && node.location
      ? { ...node, at: nearestCopy(node.location, view.center.longitude) }
      : [],
  );
  const pixels = others.map(({ at }) => map.project(at));
  const hasRoom = ({ x, y }: Point, index: number): boolean =>
    pixels
      .slice(0, index)
      .every((other) => Math.abs(other.x - x) > NAME_WIDTH || Math.abs(other.y - y) > NAME_HEIGHT);
  return (
    <>
      {others.map((shop, index) => (
        <Marker key={shop.id} at={shop.at}>
          <span class="map-label neighbour">
            {hasRoom(pixels[index] as Point, index) && <bdi class="clipped">{nameOf(shop)}</bdi>}
          </span>
        </Marker>
      ))}
      {ground === 'outlines' && <Labels bubbles={[]} />}
    </>
  );
}

function KeepInView({ pin }: { pin: Location | null }): null {
  const { map } = useMap();
  useEffect(() => {
    // The wheel scrolls the form, and a click moves the pin.
    map.scrollWheelZoom.disable();
    map.doubleClickZoom.disable();
    // Leaflet's own focusing would scroll the form between the press and the click, which would then miss.
    const element = map.getContainer();
    element.addEventListener('mousedown', () => element.focus({ preventScroll: true }), true);
  }, []);
  useEffect(() => {
    const at = pin && nearestCopy(pin, map.getCenter().lng);
    if (at && !map.getBounds().contains(at)) map.panTo(at, { animate: false });
  }, [pin?.latitude, pin?.longitude]);
  return null;
}

export const location: Control<Location, Typed> = { toTyped, read, Input: LocationInput };
