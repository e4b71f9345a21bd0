import { type Map as LeafletMap, TileLayer } from 'leaflet';
import { words } from '../language.js';
import { joined } from '../text.js';
import { LAST_FINE_ZOOM, Outlines } from './outlines.js';

const setting = (name: string): string | undefined =>
  document.querySelector<HTMLMetaElement>(`meta[name="${name}"]`)?.content;

export const TILES_URL = setting('map-tiles-url');

/** Shows a few streets. */
export const STREET_ZOOM = 16;

/** A server that has sent no tile by then counts as failing. */
const PATIENCE_MS = 4000;

/** What the shops stand on. With `patched`, outlines show through where a few tiles are missing. */
export type Ground = 'tiles' | 'patched' | 'outlines';

export const FIRST_GROUND: Ground = TILES_URL ? 'tiles' : 'outlines';

let latest: Ground = FIRST_GROUND;

/** A map goes no closer by itself. Outlines would be bare ground, with no coast or town to go by. */
export const closestFit = (): number => (latest === 'outlines' ? LAST_FINE_ZOOM : STREET_ZOOM);

export function creditFor(ground: Ground): string {
  const ofOutlines = ground === 'tiles' ? undefined : words.madeWith('Natural Earth, GeoNames');
  return joined([setting('map-tiles-attribution'), ofOutlines], ' · ');
}

/** Outlines go under tiles that fail. Each move asks for tiles again, so a server that recovers is used again. */
export function addGround(map: LeafletMap, onChange: (ground: Ground) => void): void {
  const outlines = new Outlines();
  if (!TILES_URL) {
    map.addLayer(outlines);
    return;
  }

  let [loaded, failed] = [0, 0];
  let timer: ReturnType<typeof setTimeout> | undefined;
  function judge(): void {
    clearTimeout(timer);
    if (loaded > 0 && failed === 0 && !map.hasLayer(outlines)) return;
    map.addLayer(outlines);
    latest = loaded > failed ? 'patched' : 'outlines';
    onChange(latest);
  }
  new TileLayer(TILES_URL, { maxZoom: map.getMaxZoom(), referrerPolicy: 'origin' })
    .on({
      loading() {
        [loaded, failed] = [0, 0];
        clearTimeout(timer);
        timer = setTimeout(judge, PATIENCE_MS);
      },
      tileload: () => loaded++,
      tileerror: () => failed++,
      load: judge,
      remove: () => clearTimeout(timer),
    })
    .addTo(map);
}
