import type { Bounds } from '../area.js';
import { RADIANS } from '../sphere.js';

/*
 * Squares of 64 pixels on a web map. They are fixed to the map, so a pan leaves clusters where they are.
 * Each zoom halves them, so a square's row and column at any zoom are the finest ones, shifted right.
 */

/** Squares are about 2 m wide here, and get no smaller. */
export const FINEST_ZOOM = 22;
/** A tile has four squares along each side. */
const FINEST_SQUARES = 4 * 2 ** FINEST_ZOOM;
/** Mercator's projection puts the poles infinitely far away. */
const MAX_SINE = 0.999_999;

export function finestRowAt(latitude: number): number {
  const sine = Math.max(Math.min(Math.sin(latitude * RADIANS), MAX_SINE), -MAX_SINE);
  return Math.floor((Math.atanh(sine) / (2 * Math.PI)) * FINEST_SQUARES);
}

export function finestColumnAt(longitude: number): number {
  return Math.min(Math.floor(((longitude + 180) / 360) * FINEST_SQUARES), FINEST_SQUARES - 1);
}

export function squaresIn({ south, west, north, east }: Bounds, zoom: number): number {
  const shift = FINEST_ZOOM - zoom;
  const eastmost = finestColumnAt(east) + (west > east ? FINEST_SQUARES : 0);
  const columns = (eastmost >> shift) - (finestColumnAt(west) >> shift) + 1;
  return ((finestRowAt(north) >> shift) - (finestRowAt(south) >> shift) + 1) * columns;
}
