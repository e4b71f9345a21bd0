import { z } from 'zod';
import { shopFields } from '../catalog/validation.js';
import type { Point } from './sphere.js';

export interface Near extends Point {
  radiusMeters?: number | undefined;
}

/** It crosses the antimeridian if `west` is greater than `east`. */
export interface Bounds {
  south: number;
  west: number;
  north: number;
  east: number;
}

/** A map that is panned or zoomed out shows the world more than once, and counts its longitudes on. */
function wrap(longitude: number): number {
  return Math.abs(longitude) <= 180 ? longitude : (((longitude % 360) + 540) % 360) - 180;
}

const { latitude } = shopFields;

export const nearInput: z.ZodType<Near> = z
  .object({
    latitude,
    longitude: z.number(),
    radiusMeters: z.number().min(0, 'must not be negative').nullish(),
  })
  .transform(({ latitude, longitude, radiusMeters }) => ({
    latitude,
    longitude: wrap(longitude),
    radiusMeters: radiusMeters ?? undefined,
  }));

export const boundsInput: z.ZodType<Bounds> = z
  .object({ south: latitude, west: z.number(), north: latitude, east: z.number() })
  .refine(({ south, north }) => south <= north, 'must not have south above north')
  .transform(({ south, west, north, east }) =>
    east - west >= 360
      ? { south, west: -180, north, east: 180 }
      : { south, west: wrap(west), north, east: wrap(east) },
  );
