/*
 * Distances are compared as haversines, and kept as chords: straight lines through a sphere of radius 1.
 * Both order shops as great circles do. Cursors hold chords.
 */

export const RADIANS = Math.PI / 180;
const EARTH_RADIUS_METERS = 6_371_008.8;
/** Chords are rounded to steps of 6 micrometres, so that shops which are equally far away go by id. */
const STEPS = 2 ** 40;

export interface Point {
  latitude: number;
  longitude: number;
}

export function cosOf(degrees: number): number {
  return Math.cos(degrees * RADIANS);
}

export function roundChord(chord: number): number {
  return Math.floor(chord * STEPS + 0.5) / STEPS;
}

/** To the micrometre. Further digits would say nothing, and take longer to print than the search takes to find them. */
export function chordToMeters(chord: number): number {
  return Math.round(2e6 * EARTH_RADIUS_METERS * Math.asin(Math.min(chord / 2, 1))) / 1e6;
}

/** Infinite for a distance that reaches everywhere. */
export function metersToChord(meters: number = Number.POSITIVE_INFINITY): number {
  const angle = meters / EARTH_RADIUS_METERS;
  return angle < Math.PI ? roundChord(2 * Math.sin(angle / 2)) : Number.POSITIVE_INFINITY;
}

/** Nothing with a higher haversine can have this chord, once that is rounded. */
export function haversineBeyond(chord: number): number {
  return (chord / 2 + 1 / STEPS) ** 2;
}

/** The degrees from one longitude to another, the short way round. */
export function degreesApart(a: number, b: number): number {
  const apart = Math.abs(a - b);
  return apart > 180 ? 360 - apart : apart;
}

function haversine(degrees: number): number {
  const sine = Math.sin((degrees * RADIANS) / 2);
  return sine * sine;
}

/** Never above `haversine`. Nearby it is within a millionth of it, and much quicker. */
function leastHaversine(degrees: number): number {
  const half = (degrees * RADIANS) / 2;
  const sine = half < 0.05 ? half - (half * half * half) / 6 : Math.sin(half);
  return sine * sine;
}

/** A point to measure from. */
export class Origin implements Point {
  readonly latitude: number;
  readonly longitude: number;
  private readonly cos: number;

  constructor({ latitude, longitude }: Point) {
    this.latitude = latitude;
    this.longitude = longitude;
    this.cos = cosOf(latitude);
  }

  chordTo(latitude: number, longitude: number): number {
    const [up, across] = [latitude - this.latitude, degreesApart(longitude, this.longitude)];
    return roundChord(2 * Math.sqrt(this.haversineTo(up, across, cosOf(latitude))));
  }

  /** To a point that is these degrees away, and whose latitude has this cosine. */
  haversineTo(up: number, across: number, cos: number): number {
    return haversine(up) + this.cos * cos * haversine(across);
  }

  /** To any point that is at least these degrees away, and whose latitude has at least this cosine. */
  leastHaversineTo(up: number, across: number, cos: number): number {
    return leastHaversine(up) + this.cos * cos * leastHaversine(across);
  }
}
