import type { LeafletMouseEvent } from 'leaflet';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { useMap } from './base-map.js';
import { type Location, nearestCopy, toLocation } from './geometry.js';
import { Marker } from './marker.js';

interface Marked {
  location: Location;
  label: string;
}

/** Marks the shop that is open in a card. `isVague` is for one of which only the town is known. */
export function SelectedPin({ location, label, isVague }: Marked & { isVague: boolean }): VNode {
  const { map } = useMap();
  return (
    <Marker at={nearestCopy(location, map.getCenter().lng)} level={2}>
      <span class={isVague ? 'map-vague selected' : 'map-pin selected'} role="img" aria-label={label} />
    </Marker>
  );
}

/** Marks what distances are measured from. */
export function OriginDot({ location, label }: Marked): VNode {
  const { map } = useMap();
  return (
    <Marker at={nearestCopy(location, map.getCenter().lng)} level={-1}>
      <span class="map-origin" role="img" aria-label={label} />
    </Marker>
  );
}

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-8, 0],
  ArrowRight: [8, 0],
  ArrowUp: [0, -8],
  ArrowDown: [0, 8],
};

interface Props {
  location: Location | null | undefined;
  onChange(location: Location): void;
}

/** Moved by a click on the map, by dragging or by the arrow keys. */
export function DraggablePin({ location, onChange }: Props): VNode | null {
  const { map } = useMap();
  useEffect(() => {
    const place = ({ latlng }: LeafletMouseEvent): void => onChange(toLocation(latlng));
    map.on('click', place);
    return () => void map.off('click', place);
  });
  if (!location) return null;

  const at = nearestCopy(location, map.getCenter().lng);
  const nudge = (event: KeyboardEvent): void => {
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    const next = map.unproject(map.project(at).add(step));
    onChange(toLocation(next));
    map.panInside(next, { padding: [40, 40] });
  };
  return (
    <Marker at={at} level={2} onDrop={(dropped) => onChange(toLocation(dropped))}>
      <button
        type="button"
        class="map-pin selected"
        aria-label="Pin. Drag it, or move it with the arrow keys"
        onKeyDown={nudge}
      />
    </Marker>
  );
}
