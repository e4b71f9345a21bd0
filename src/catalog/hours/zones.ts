import { createRequire } from 'node:module';
import type * as GeoTz from 'geo-tz/all';
import { LRUCache } from 'lru-cache';
import { Outline, type Ring } from './outline.js';

/** What geo-tz reads from disk for a tile of its map that a border or a coast runs through. */
interface Features {
  features: {
    properties: { tzid: string };
    geometry: { type: 'Polygon'; coordinates: Ring[] } | { type: 'MultiPolygon'; coordinates: Ring[][] };
  }[];
}

type Tile = { zone: string; outline: Outline }[];

const NO_FEATURES: Features = { features: [] };
const OVERHEAD_BYTES = 350;
/** The map ends here, and geo-tz moves points that lie further out. */
const LAST_LATITUDE = 89.9999;
const LAST_LONGITUDE = 179.9999;
/** About a centimetre, in degrees. */
const HAIR = 1e-7;

const tiles = new LRUCache<string, Tile>({
  maxSize: 6 * 2 ** 20,
  sizeCalculation: (tile) =>
    tile.reduce((sum, { outline }) => sum + outline.bytes + OVERHEAD_BYTES, OVERHEAD_BYTES),
});
/** The tile that geo-tz asked for, if it needed one. */
let askedTile: Tile | 'missing' | undefined;
let geoTz: typeof GeoTz | undefined;

/**
 * geo-tz would keep every tile as GeoJSON, and walk all of its borders for each point. This store keeps
 * some, packed. For those it tells geo-tz that there is only sea, and leaves the land to `zoneOnMap`.
 */
const store = {
  get(name: string): Features | undefined {
    askedTile = tiles.get(name) ?? 'missing';
    return askedTile === 'missing' ? undefined : NO_FEATURES;
  },
  set(name: string, { features }: Features): void {
    const tile = features.map(({ properties, geometry }) => ({
      zone: properties.tzid,
      outline: new Outline(geometry.type === 'Polygon' ? geometry.coordinates : geometry.coordinates.flat()),
    }));
    tiles.set(name, tile);
  },
};

/** The full map, since the default one calls Amsterdam "Europe/Brussels". */
function loadMap(): typeof GeoTz {
  const library: typeof GeoTz = createRequire(import.meta.url)('geo-tz/all');
  library.setCache({ store });
  return library;
}

const within = (limit: number, value: number): number => Math.max(-limit, Math.min(limit, value));

function zoneOnLand(tile: Tile, latitude: number, longitude: number): string | undefined {
  return tile.find(({ outline }) => outline.contains(latitude, longitude))?.zone;
}

function zoneOnMap(latitude: number, longitude: number): string {
  geoTz ??= loadMap();
  askedTile = undefined;
  const found = geoTz.find(latitude, longitude)[0] as string;
  const tile = askedTile as Tile | 'missing' | undefined;
  if (!tile) return found;
  // It is kept now. A point exactly on a border must get the same zone as it will later.
  if (tile === 'missing') return zoneOnMap(latitude, longitude);
  const [y, x] = [within(LAST_LATITUDE, latitude), within(LAST_LONGITUDE, longitude)];
  // An outline leaves out its northern and eastern edges.
  return zoneOnLand(tile, y, x) ?? zoneOnLand(tile, y - HAIR, x - HAIR) ?? found;
}

/** The IANA zone of a point. At sea it is one of whole hours, such as Etc/GMT+2. */
export function zoneAt(latitude: number, longitude: number): string {
  const zone = zoneOnMap(latitude, longitude);
  // Xinjiang has two clocks. Shops are listed by the official one.
  return zone === 'Asia/Urumqi' ? 'Asia/Shanghai' : zone;
}
