import { type SQL, sql } from 'drizzle-orm';
import { z } from 'zod';
import type { CellTest } from '../cells/matcher.js';
import { shopFields } from '../validation.js';
import { metersToChord, Origin, type Point } from './sphere.js';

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

export function nearSql(near: Near): SQL {
  const reach = metersToChord(near.radiusMeters);
  return sql`latitude is not null and ${reach === undefined ? sql`true` : new Origin(near).withinSql(reach)}`;
}

export function nearTest(near: Near): CellTest {
  const reach = metersToChord(near.radiusMeters);
  if (reach === undefined) return {};
  const origin = new Origin(near);
  return {
    mayHold: (cell) => origin.leastChordTo(cell) <= reach,
    within:
      ({ leaf }) =>
      (row) =>
        origin.chordTo(leaf, row) <= reach,
  };
}

export function boundsSql({ south, west, north, east }: Bounds): SQL {
  return sql`latitude between ${south} and ${north}
    and (longitude >= ${west} ${sql.raw(west > east ? 'or' : 'and')} longitude <= ${east})`;
}

export function boundsTest({ south, west, north, east }: Bounds): CellTest {
  const spans = (from: number, to: number): boolean =>
    west > east ? from >= west || to <= east : from >= west && to <= east;
  return {
    mayHold: (cell) =>
      cell.touchesLatitudes(south, north) &&
      (west > east
        ? cell.touchesLongitudes(west, 180) || cell.touchesLongitudes(-180, east)
        : cell.touchesLongitudes(west, east)),
    within({ leaf }) {
      const { extent } = leaf;
      if (extent.south >= south && extent.north <= north && spans(extent.west, extent.east)) return true;
      return (row) => {
        const [latitude, longitude] = [leaf.latitude(row), leaf.longitude(row)];
        return latitude >= south && latitude <= north && spans(longitude, longitude);
      };
    },
  };
}
