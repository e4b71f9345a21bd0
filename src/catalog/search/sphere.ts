import { type SQL, sql } from 'drizzle-orm';
import { Angle, type Cell } from '../cells/cell.js';
import type { Leaf } from '../cells/leaf.js';
import type { RowSink } from '../cells/page-collector.js';

/*
 * Distances are chords: straight lines through a sphere of radius 1, which order shops as great circles do.
 * Cells and SQL must agree on them to the last bit, or paging could skip a shop. So a shop's coordinates
 * always come from Postgres and the origin's from here, and the rest is arithmetic that IEEE 754 fixes.
 */

const EARTH_RADIUS_METERS = 6_371_008.8;
/** Chords are rounded to steps of 6 micrometres, so that shops which are equally far away go by id. */
const STEPS = 2 ** 40;
/** The most by which the index's chord differs from the rounded one. */
export const INDEX_ERROR = 2 / STEPS;

export interface Point {
  latitude: number;
  longitude: number;
}

/** Adding 1 and taking it away drops what is too small to square. Postgres would fail with an underflow. */
export const UNIT_VECTOR = {
  x: sql`(cosd(latitude) * cosd(longitude) + 1 - 1)`,
  y: sql`(cosd(latitude) * sind(longitude) + 1 - 1)`,
  z: sql`(sind(latitude) + 1 - 1)`,
};

const withoutTiny = (value: number): number => (Math.abs(value) < 1e-20 ? 0 : value);

const INDEXED_POSITION = sql`breakwater.on_sphere(latitude, longitude)`;

export function roundChord(chord: number): number {
  return Math.floor(chord * STEPS + 0.5) / STEPS;
}

export function chordToMeters(chord: number): number {
  return 2 * EARTH_RADIUS_METERS * Math.asin(Math.min(chord / 2, 1));
}

/** Undefined for a distance that reaches everywhere. */
export function metersToChord(meters: number = Number.POSITIVE_INFINITY): number | undefined {
  const angle = meters / EARTH_RADIUS_METERS;
  return angle < Math.PI ? roundChord(2 * Math.sin(angle / 2)) : undefined;
}

/** A point to measure from. */
export class Origin {
  private readonly latitude: Angle;
  private readonly longitude: Angle;
  private readonly x: number;
  private readonly y: number;
  private readonly z: number;

  constructor({ latitude, longitude }: Point) {
    this.latitude = new Angle(withoutTiny(latitude));
    this.longitude = new Angle(withoutTiny(longitude));
    this.x = withoutTiny(this.latitude.cos * this.longitude.cos);
    this.y = withoutTiny(this.latitude.cos * this.longitude.sin);
    this.z = withoutTiny(this.latitude.sin);
  }

  chordTo(leaf: Leaf, row: number): number {
    const [dx, dy, dz] = [leaf.x(row) - this.x, leaf.y(row) - this.y, leaf.z(row) - this.z];
    return roundChord(Math.sqrt(dx * dx + dy * dy + dz * dz));
  }

  /** Goes north and south from its own latitude, until that alone puts the rest of the leaf too far away. */
  scanOutwards(leaf: Leaf, sink: RowSink): number {
    let north = leaf.firstRowFrom(this.latitude.degrees);
    let south = north - 1;
    for (;;) {
      const northwards = north < leaf.count ? leaf.z(north) - this.z : Number.POSITIVE_INFINITY;
      const southwards = south >= 0 ? this.z - leaf.z(south) : Number.POSITIVE_INFINITY;
      const least = Math.min(northwards, southwards);
      if (least === Number.POSITIVE_INFINITY || least > sink.limit + INDEX_ERROR) return north - south - 1;
      const row = northwards <= southwards ? north++ : south--;
      sink.offer(row, this.chordTo(leaf, row));
    }
  }

  /** The same as `chordTo`. */
  chordSql(): SQL {
    const squares = (['x', 'y', 'z'] as const).map((axis) => {
      const difference = sql`(${UNIT_VECTOR[axis]} - ${this[axis]}::float8)`;
      return sql`${difference} * ${difference}`;
    });
    const steps = sql.raw(`${STEPS}::float8`);
    return sql`floor(sqrt(${sql.join(squares, sql` + `)}) * ${steps} + 0.5::float8) / ${steps}`;
  }

  leastChordTo(cell: Cell): number {
    return roundChord(cell.leastChordTo(this.latitude, this.longitude));
  }

  /** What the nearest-first index can order by. */
  indexedChordSql(): SQL {
    return sql`breakwater.chord(${INDEXED_POSITION}, ${this.onSphere()})`;
  }

  /** The box is for the index, and the distance cuts off its corners. */
  withinSql(chord: number): SQL {
    return sql`breakwater.in_box(${INDEXED_POSITION}, ${this.onSphere()}, ${chord + INDEX_ERROR}::float8)
      and ${this.chordSql()} <= ${chord}::float8`;
  }

  private onSphere(): SQL {
    return sql`breakwater.on_sphere(${this.latitude.degrees}::float8, ${this.longitude.degrees}::float8)`;
  }
}
