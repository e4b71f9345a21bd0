import { Bounds as Area, type Coords, CRS, GridLayer, LatLng, type Point } from 'leaflet';
import { feature } from 'topojson-client';
import fineUrl from 'world-atlas/countries-10m.json?url';
import coarseUrl from 'world-atlas/countries-50m.json?url';
import { TILE } from './geometry.js';

/** The fine outlines are four times as large, so they are fetched only for the zooms that show the difference. */
const FIRST_FINE_ZOOM = 8;
/** Any closer, a coast is so far off that shops would stand in the sea. The map is then plain ground. */
export const LAST_FINE_ZOOM = 11;

/** A closed line. Its edges and its path are in the pixels of zoom 0. */
interface Ring {
  edges: Area;
  /** Made when a tile first needs it: making the whole world's would hold the page up. */
  path(): Path2D;
}

const project = (longitude: number, latitude: number): Point =>
  CRS.EPSG3857.latLngToPoint(new LatLng(latitude, longitude), 0);

function toRing(line: number[][]): Ring {
  const positions = line as [longitude: number, latitude: number][];
  const start = positions[0]?.[0] ?? 0;
  let [last, west, east, south, north] = [start, start, start, 90, -90];
  for (const position of positions) {
    // Russia and Fiji carry on past the antimeridian, and do not jump back across the map.
    last = position[0] += 360 * Math.round((last - position[0]) / 360);
    west = Math.min(west, last);
    east = Math.max(east, last);
    south = Math.min(south, position[1]);
    north = Math.max(north, position[1]);
  }
  // Antarctica's coast goes once around the world, so it is closed along the map's lower edge.
  if (Math.abs(last - start) > 180) {
    south = -90;
    positions.push([last, south], [start, south]);
  }
  let path: Path2D | undefined;
  return {
    edges: new Area(project(west, north), project(east, south)),
    path: () => (path ??= pathThrough(positions)),
  };
}

function pathThrough(positions: [number, number][]): Path2D {
  const path = new Path2D();
  for (const position of positions) {
    const { x, y } = project(...position);
    path.lineTo(x, y);
  }
  path.closePath();
  return path;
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
    const tile = new Area([left / scale, top / scale], [(left + TILE) / scale, (top + TILE) / scale]);
    for (const { edges, path } of rings)
      if (edges.intersects(tile)) land.addPath(path(), { a: scale, d: scale, e: -left, f: -top });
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
    super({ className: 'map-outlines', zIndex: 0 });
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
