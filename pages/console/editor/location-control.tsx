import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { BaseMap, STREET_ZOOM, type Target, TILES_URL, useMap } from '../../shared/map/base-map.js';
import { useExtent } from '../../shared/map/extent.js';
import { type Location, nearestCopy, WORLD } from '../../shared/map/geometry.js';
import { Labels } from '../../shared/map/labels.js';
import { DraggablePin } from '../../shared/map/pin.js';
import { wrongFields } from '../ui/problems.js';
import { TextField } from '../ui/text-field.js';
import type { Control, InputProps } from './control.js';
import { readNumber, splitPosition } from './numbers.js';

type Typed = Record<keyof Location, string>;

/** Without street tiles, a close view would show no town to go by. */
const ZOOM = TILES_URL ? STREET_ZOOM : 9;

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

function LocationInput({ typed, onChange, problems }: InputProps<Typed>): JSX.Element {
  const pin = pinOf(typed);
  const [start] = useState<Target | null>(pin && { center: pin, zoom: ZOOM });
  const catalogue = useExtent(start ? undefined : {});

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
      <div class="location-map">
        <BaseMap label="The shop’s position" target={start ?? catalogue.data ?? WORLD}>
          <DraggablePin location={pin} onChange={(moved) => onChange(toTyped(moved))} />
          <KeepInView pin={pin} />
          {!TILES_URL && <Labels bubbles={[]} />}
        </BaseMap>
      </div>
      <p class="hint">
        {pin
          ? 'Drag the pin, or move it with the arrow keys.'
          : 'Click the map, or type or paste a position.'}
      </p>
    </div>
  );
}

function KeepInView({ pin }: { pin: Location | null }): null {
  const { map } = useMap();
  // The wheel scrolls the form.
  useEffect(() => void map.scrollWheelZoom.disable(), []);
  useEffect(() => {
    const at = pin && nearestCopy(pin, map.getCenter().lng);
    if (at && !map.getBounds().contains(at)) map.panTo(at, { animate: false });
  }, [pin?.latitude, pin?.longitude]);
  return null;
}

export const location: Control<Location, Typed> = { toTyped, read, Input: LocationInput };
