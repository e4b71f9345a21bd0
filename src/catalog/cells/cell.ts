/** The length of the longest path. Such a cell is about 2 m wide. */
export const MAX_DEPTH = 12;

/** Every walk passes the same upper cells. The children of this many take 3 MB. */
const MAX_KEPT_FAMILIES = 1000;
const DIGITS = '0123456789abcdef';
const RADIANS = Math.PI / 180;
/** Rounding can put a shop this far outside its cell. */
const SLACK_DEGREES = 1e-9;
const SLACK_SQUARED_CHORD = 1e-13;

export class Angle {
  readonly sin: number;
  readonly cos: number;

  constructor(readonly degrees: number) {
    this.sin = Math.sin(degrees * RADIANS);
    this.cos = Math.cos(degrees * RADIANS);
  }
}

/** A box on the map. It has 16 children, and its path has a hex digit for each step down from the whole globe. */
export class Cell {
  static readonly GLOBE = new Cell('', new Angle(-90), new Angle(90), new Angle(-180), new Angle(180));

  private static keptFamilies = 0;
  private keptChildren: readonly Cell[] | undefined;

  /** `path` is spelled as `breakwater.cell_path` does. */
  private constructor(
    readonly path: string,
    private readonly south: Angle,
    private readonly north: Angle,
    private readonly west: Angle,
    private readonly east: Angle,
  ) {}

  children(): readonly Cell[] {
    if (this.keptChildren) return this.keptChildren;
    const [rows, columns] = [quarters(this.south, this.north), quarters(this.west, this.east)];
    const children: Cell[] = [];
    for (let index = 0; index < 16; index++) {
      const [row, column] = [index >> 2, index & 3];
      children.push(
        new Cell(
          this.path + DIGITS[index],
          rows[row] as Angle,
          rows[row + 1] as Angle,
          columns[column] as Angle,
          columns[column + 1] as Angle,
        ),
      );
    }
    if (Cell.keptFamilies++ < MAX_KEPT_FAMILIES) this.keptChildren = children;
    return children;
  }

  touchesLatitudes(south: number, north: number): boolean {
    return this.south.degrees - SLACK_DEGREES <= north && this.north.degrees + SLACK_DEGREES >= south;
  }

  touchesLongitudes(west: number, east: number): boolean {
    return this.west.degrees - SLACK_DEGREES <= east && this.east.degrees + SLACK_DEGREES >= west;
  }

  /** No shop in this cell has a shorter chord to that point. */
  leastChordTo(latitude: Angle, longitude: Angle): number {
    const { south, north, west, east } = this;
    const isBetween = longitude.degrees >= west.degrees && longitude.degrees <= east.degrees;
    const cosApart = isBetween ? 1 : Math.max(cosBetween(longitude, west), cosBetween(longitude, east));
    // Along the nearest meridian, the cosine of the angle to the point is `across * cos + up * sin` of the latitude.
    const [across, up] = [latitude.cos * cosApart, latitude.sin];
    const peaksInside = up * south.cos >= across * south.sin && up * north.cos <= across * north.sin;
    const cos = peaksInside
      ? Math.sqrt(across * across + up * up)
      : Math.max(across * south.cos + up * south.sin, across * north.cos + up * north.sin);
    return Math.sqrt(Math.max(2 - 2 * cos - SLACK_SQUARED_CHORD, 0));
  }
}

function quarters(from: Angle, to: Angle): Angle[] {
  const step = (to.degrees - from.degrees) / 4;
  return [
    from,
    new Angle(from.degrees + step),
    new Angle(from.degrees + 2 * step),
    new Angle(from.degrees + 3 * step),
    to,
  ];
}

function cosBetween(a: Angle, b: Angle): number {
  return a.cos * b.cos + a.sin * b.sin;
}
