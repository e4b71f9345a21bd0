import { type SQL, sql } from 'drizzle-orm';

const EARTH_RADIUS_METERS = 6_371_008.8;

export interface Point {
  latitude: number;
  longitude: number;
}

/** As the index has it. */
const POSITION = sql`breakwater.on_sphere(latitude, longitude)`;

function onSphere({ latitude, longitude }: Point): SQL {
  return sql`breakwater.on_sphere(${latitude}::float8, ${longitude}::float8)`;
}

/** The straight line from a shop to `point`, through a sphere of radius 1. It orders shops as distance does. */
export function chordTo(point: Point): SQL {
  return sql`breakwater.chord(${POSITION}, ${onSphere(point)})`;
}

export function chordToMeters(chord: number): number {
  return 2 * EARTH_RADIUS_METERS * Math.asin(Math.min(chord / 2, 1));
}

export function withinMeters(point: Point, meters: number = Number.POSITIVE_INFINITY): SQL {
  const angle = meters / EARTH_RADIUS_METERS;
  if (angle >= Math.PI) return sql`latitude is not null`;
  const chord = sql`${2 * Math.sin(angle / 2)}::float8`;
  // The box is for the index, and the distance cuts off its corners.
  return sql`latitude is not null
    and breakwater.in_box(${POSITION}, ${onSphere(point)}, ${chord})
    and ${chordTo(point)} <= ${chord}`;
}
