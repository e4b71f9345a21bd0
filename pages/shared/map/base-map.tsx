import 'leaflet/dist/leaflet.css';
import './map.css';
import { Control, Map as LeafletMap, Point } from 'leaflet';
import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { words } from '../language.js';
import { usesMiles } from '../units.js';
import { Credit } from './credit.js';
import { type Bounds, type Location, nearestCopy, toBounds, toBox, toLocation } from './geometry.js';
import { addGround, closestFit, creditFor, FIRST_GROUND, type Ground } from './ground.js';
import { MAX_ZOOM, MIN_ZOOM } from './zooms.js';

export { STREET_ZOOM, TILES_URL } from './ground.js';

/** Room for a cluster on each edge of a box. */
const PADDING = new Point(36, 36);

export interface Camera {
  center: Location;
  zoom: number;
}

export interface View extends Camera {
  /** Its longitudes may lie past ±180, which the API accepts. */
  bounds: Bounds;
}

export type Target = Camera | Bounds;

interface Shown {
  map: LeafletMap;
  view: View;
}

const MapContext = createContext<(Shown & { ground: Ground }) | undefined>(undefined);

/** For the children of a BaseMap. They render again whenever the map has moved. */
export function useMap(): Shown & { ground: Ground } {
  const shown = useContext(MapContext);
  if (!shown) throw new Error('A layer must be inside a BaseMap.');
  return shown;
}

function createMap(element: HTMLElement): LeafletMap {
  const animated = !matchMedia('(prefers-reduced-motion: reduce)').matches;
  const map = new LeafletMap(element, {
    minZoom: MIN_ZOOM,
    maxZoom: MAX_ZOOM,
    // It can be dragged around the world, but not off its top or bottom.
    maxBounds: toBox({ south: -90, west: -36_000, north: 90, east: 36_000 }),
    maxBoundsViscosity: 1,
    zoomAnimation: animated,
    inertia: animated,
    trackResize: false,
    zoomControl: false,
    // Leaflet's takes HTML.
    attributionControl: false,
  });
  // In a frame, the wheel scrolls the page around it until the map has been clicked.
  if (window.parent !== window) {
    map.scrollWheelZoom.disable();
    element.addEventListener('focusin', () => map.scrollWheelZoom.enable());
    element.addEventListener('focusout', () => map.scrollWheelZoom.disable());
  }
  return map
    .addControl(
      new Control.Zoom({ position: 'topright', zoomInTitle: words.zoomIn, zoomOutTitle: words.zoomOut }),
    )
    .addControl(new Control.Scale({ maxWidth: 70, metric: !usesMiles, imperial: usesMiles }));
}

function moveTo(map: LeafletMap, target: Target): void {
  const zoom =
    'zoom' in target ? target.zoom : map.getBoundsZoom(toBox(target), false, PADDING.multiplyBy(2));
  // Whole steps keep tiles sharp, but this far out they would leave the world half as large as it could be.
  map.options.zoomSnap = zoom < 3 ? 0.25 : 1;
  if ('zoom' in target) map.setView(nearestCopy(target.center, 0), zoom, { animate: false });
  else map.fitBounds(toBox(target), { animate: false, padding: PADDING, maxZoom: closestFit() });
  map.options.zoomSnap = 1;
}

interface Props {
  label: string;
  /** The map goes there whenever this is another object. It stays blank until it has had one. */
  target: Target | undefined;
  /** `asked` is true if the move was to `target` or came from a new size, and false if the user made it. */
  onMove?: (view: View, asked: boolean) => void;
  children?: ComponentChildren;
}

/** It fills its parent, which must have a height. */
export function BaseMap({ label, target, onMove, children }: Props): VNode {
  const element = useRef<HTMLElement>(null);
  const [shown, setShown] = useState<Shown>();
  const [ground, setGround] = useState(FIRST_GROUND);
  const latest = useRef({ onMove, go: (_: Target): void => {} });
  latest.current.onMove = onMove;

  useLayoutEffect(() => {
    const container = element.current as HTMLElement;
    const map = createMap(container);
    let waiting: Target | undefined;
    let asked = false;
    let zooming = false;
    let movedByUser = false;
    const settle = (): void => {
      // Leaflet ignores a move during a zoom and cannot fit a hidden map, so the target waits.
      if (zooming || !container.clientWidth || !container.clientHeight) return;
      asked = true;
      if (map.getZoom() !== undefined) map.invalidateSize();
      if (waiting) moveTo(map, waiting);
      waiting = undefined;
      asked = false;
    };
    latest.current.go = (next) => {
      waiting = next;
      movedByUser = false;
      settle();
    };
    addGround(map, (next) => {
      setGround(next);
      // A view that was chosen for its streets would be bare without them.
      if (!movedByUser && !waiting && map.getZoom() > closestFit())
        latest.current.go({ center: toLocation(map.getCenter()), zoom: closestFit() });
    });
    map.on('zoomanim', () => {
      zooming = true;
    });
    map.on('moveend', () => {
      if (zooming) {
        zooming = false;
        const overtaken = waiting;
        settle();
        if (overtaken) return;
      }
      const view = {
        center: toLocation(map.getCenter()),
        zoom: map.getZoom(),
        bounds: toBounds(map.getBounds()),
      };
      movedByUser ||= !asked;
      setShown({ map, view });
      latest.current.onMove?.(view, asked);
    });
    const sizes = new ResizeObserver(settle);
    sizes.observe(container);
    return () => {
      sizes.disconnect();
      map.remove();
    };
  }, []);

  useLayoutEffect(() => target && latest.current.go(target), [target]);

  const credit = creditFor(ground);
  const context = useMemo(() => shown && { ...shown, ground }, [shown, ground]);
  return (
    <div class="map">
      <section ref={element} aria-label={label} />
      {credit && (
        <small class="map-credit">
          <Credit text={credit} />
        </small>
      )}
      {context && <MapContext.Provider value={context}>{children}</MapContext.Provider>}
    </div>
  );
}
