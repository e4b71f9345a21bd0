import { type Coords, CRS, GridLayer, LatLng } from 'leaflet';
import { feature } from 'topojson-client';
import fineUrl from 'world-atlas/countries-10m.json?url';
import coarseUrl from 'world-atlas/countries-50m.json?url';
import { TILE } from './geometry.js';

/** The fine outlines are four times as large, so they are fetched only for the zooms that show the difference. */
const FIRST_FINE_ZOOM = 8;
/** Any closer, a coast is so far off that shops would stand in the sea. The map is then plain ground. */
const LAST_FINE_ZOOM = 11;

/** A closed line, in the pixels of zoom 0. */
interface Ring {
  path: Path2D;
  left: number;
  top: number;
  right: number;
  bottom: number;
}

function toRing(positions: number[][]): Ring {
  const ring = { path: new Path2D(), left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  const lineTo = (longitude: number, latitude: number): void => {
    const { x, y } = CRS.EPSG3857.latLngToPoint(new LatLng(latitude, longitude), 0);
    ring.path.lineTo(x, y);
    ring.left = Math.min(ring.left, x);
    ring.right = Math.max(ring.right, x);
    ring.top = Math.min(ring.top, y);
    ring.bottom = Math.max(ring.bottom, y);
  };
  const start = positions[0]?.[0] ?? 0;
  let last = start;
  for (const [longitude = 0, latitude = 0] of positions) {
    // Russia and Fiji carry on past the antimeridian, and do not jump back across the map.
    last = longitude + 360 * Math.round((last - longitude) / 360);
    lineTo(last, latitude);
  }
  // Antarctica's coast goes once around the world, so it is closed along the map's lower edge.
  if (Math.abs(last - start) > 180) for (const longitude of [last, start]) lineTo(longitude, -90);
  ring.path.closePath();
  return ring;
}

async function fetchRings(url: string): Promise<Ring[]> {
  const topology = await (await fetch(url)).json();
  const countries = feature(topology, 'countries') as unknown as GeoJSON.FeatureCollection<
    GeoJSON.Polygon | GeoJSON.MultiPolygon
  >;
  return countries.features
    .flatMap(({ geometry }) =>
      geometry.type === 'Polygon' ? geometry.coordinates : geometry.coordinates.flat(),
    )
    .map(toRing);
}

const fetched = new Map<string, Promise<Ring[]>>();

function ringsOf(url: string): Promise<Ring[]> {
  const rings = fetched.get(url) ?? fetchRings(url);
  fetched.set(url, rings);
  rings.catch(() => fetched.delete(url));
  return rings;
}

function landOf(rings: Ring[], { x, y, z }: Coords): Path2D {
  const scale = 2 ** z;
  const land = new Path2D();
  for (const turn of [-1, 0, 1]) {
    const [left, top] = [(x - turn * scale) * TILE, y * TILE];
    for (const ring of rings) {
      if (ring.right * scale < left || ring.left * scale > left + TILE) continue;
      if (ring.bottom * scale < top || ring.top * scale > top + TILE) continue;
      land.addPath(ring.path, { a: scale, d: scale, e: -left, f: -top });
    }
  }
  return land;
}

/** Land is one colour and its borders are cut out of it, so the style sheet alone can make it dark. */
function paint(canvas: HTMLCanvasElement, land: Path2D): void {
  canvas.width = canvas.height = Math.ceil(TILE * devicePixelRatio);
  const context = canvas.getContext('2d');
  if (!context) return;
  context.scale(canvas.width / TILE, canvas.width / TILE);
  context.fillStyle = '#f8f7f2';
  context.fill(land, 'evenodd');
  context.globalCompositeOperation = 'destination-out';
  context.lineWidth = 0.8;
  context.lineJoin = 'round';
  context.stroke(land);
}

/** Countries from Natural Earth, drawn a tile at a time. */
export class Outlines extends GridLayer {
  constructor() {
    super({ className: 'map-outlines' });
  }

  protected override createTile(tile: Coords): HTMLElement {
    const canvas = document.createElement('canvas');
    if (tile.z > LAST_FINE_ZOOM) paint(canvas, new Path2D(`M0 0H${TILE}V${TILE}H0z`));
    else void this.draw(canvas, tile);
    return canvas;
  }

  private async draw(canvas: HTMLCanvasElement, tile: Coords): Promise<void> {
    for (const url of tile.z < FIRST_FINE_ZOOM ? [coarseUrl] : [coarseUrl, fineUrl]) {
      // Shops can be found without outlines, and the next tile tries again.
      const rings = await ringsOf(url).catch(() => undefined);
      if (rings) paint(canvas, landOf(rings, tile));
    }
  }
}
