import { type SQL, sql } from 'drizzle-orm';
import type { Bounds } from './area.js';
import { UNIT_VECTOR } from './sphere.js';

/** A web map's tile is 256 pixels wide, so this makes squares of 64. */
const SQUARES_PER_TILE = 4;
/** Mercator's projection puts the poles infinitely far away. */
const MAX_SINE = 0.999_999;

/** Squares on a web map at one zoom. They are fixed to the map, so a pan leaves clusters where they are. */
export class Grid {
  private readonly size: number;

  constructor(zoom: number) {
    this.size = SQUARES_PER_TILE * 2 ** zoom;
  }

  column(longitude: number): number {
    return Math.min(Math.floor(((longitude + 180) / 360) * this.size), this.size - 1);
  }

  /** Takes the sine of a latitude. */
  row(sine: number): number {
    return Math.floor(
      (Math.atanh(Math.max(Math.min(sine, MAX_SINE), -MAX_SINE)) / (2 * Math.PI)) * this.size,
    );
  }

  /** The same as `row` and `column`. */
  get sql(): SQL {
    const [size, max] = [sql.raw(`${this.size}::float8`), sql.raw(`${MAX_SINE}::float8`)];
    return sql`floor(atanh(greatest(least(${UNIT_VECTOR.z}, ${max}), -${max})) / (2 * pi()) * ${size}),
      least(floor((longitude + 180) / 360 * ${size}), ${size} - 1)`;
  }

  squaresIn({ south, west, north, east }: Bounds): number {
    const rowAt = (latitude: number): number => this.row(Math.sin((latitude * Math.PI) / 180));
    const columns = this.column(east) - this.column(west) + 1 + (west > east ? this.size : 0);
    return (rowAt(north) - rowAt(south) + 1) * columns;
  }
}
