import { readFileSync } from 'node:fs';
import { allRegions, type Country, countryNamed, type Region } from './lands.js';
import { nameKey } from './names.js';
import { SIZE_STEPS, type TownArrays, unpackTowns } from './town-file.js';

/** A town's place in the file. */
export type TownNumber = number;

export interface Town {
  readonly number: TownNumber;
  readonly name: string;
  /** The division below its region, in countries that have such. */
  readonly county: string | undefined;
  readonly region: Region | undefined;
  readonly country: Country;
  readonly latitude: number;
  readonly longitude: number;
  /** The logarithm of its population: 3 for a thousand people. */
  readonly size: number;
}

/** `alias` is the number of the other name that was found, or undefined for the town's own. */
export type TownVisitor = (town: TownNumber, alias?: number) => void;

function firstWhere(count: number, isReached: (at: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isReached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Every so many names of a sorted list have their key kept once it has been worked out, which spares most steps of a search. */
const KEY_SPACING = 64;

/** Names in the order of their keys. The keys themselves are not stored. */
class SortedNames {
  private readonly spacedKeys: (string | undefined)[];

  constructor(
    private readonly count: number,
    private readonly nameAt: (place: number) => string,
  ) {
    this.spacedKeys = new Array(Math.ceil(count / KEY_SPACING));
  }

  /** The places of those whose key is, or begins with, this one. */
  range(key: string, isWhole: boolean): [from: number, to: number] {
    return [this.firstFrom(key), this.firstFrom(key + (isWhole ? '\0' : '\uffff'))];
  }

  private firstFrom(key: string): number {
    const { spacedKeys, count, nameAt } = this;
    const after = firstWhere(spacedKeys.length, (at) => {
      spacedKeys[at] ??= nameKey(nameAt(at * KEY_SPACING));
      return spacedKeys[at] >= key;
    });
    const from = Math.max(after - 1, 0) * KEY_SPACING;
    return from + firstWhere(Math.min(KEY_SPACING, count - from), (at) => nameKey(nameAt(from + at)) >= key);
  }
}

function textsOf(starts: Uint32Array, bytes: Uint8Array): (at: number) => string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return (at) => buffer.toString('utf8', starts[at], starts[at + 1]);
}

/** The world's towns and villages, from GeoNames. */
export class Towns {
  readonly count: number;
  readonly nameOf: (town: TownNumber) => string;
  readonly aliasAt: (alias: number) => string;
  private readonly divisionAt: (division: number) => string;
  private readonly names: SortedNames;
  private readonly aliases: SortedNames;

  constructor(private readonly arrays: TownArrays) {
    const { aliasesByKey } = arrays;
    this.count = arrays.sizes.length;
    this.nameOf = textsOf(arrays.nameStarts, arrays.nameBytes);
    this.aliasAt = textsOf(arrays.aliasStarts, arrays.aliasBytes);
    this.divisionAt = textsOf(arrays.divisionStarts, arrays.divisionBytes);
    this.names = new SortedNames(this.count, this.nameOf);
    this.aliases = new SortedNames(aliasesByKey.length, (at) => this.aliasAt(aliasesByKey[at] as number));
  }

  at(number: TownNumber): Town {
    const division = this.divisionAt(this.arrays.divisionOfTown[number] as number);
    return {
      number,
      name: this.nameOf(number),
      county: division.slice(2) || undefined,
      region: this.regionOf(number),
      country: this.countryOf(number),
      latitude: Math.round(this.latitudeOf(number) * 1e4) / 1e4,
      longitude: Math.round(this.longitudeOf(number) * 1e4) / 1e4,
      size: this.sizeOf(number),
    };
  }

  latitudeOf(town: TownNumber): number {
    return this.arrays.latitudes[town] as number;
  }

  longitudeOf(town: TownNumber): number {
    return this.arrays.longitudes[town] as number;
  }

  sizeOf(town: TownNumber): number {
    return (this.arrays.sizes[town] as number) / SIZE_STEPS;
  }

  regionOf(town: TownNumber): Region | undefined {
    const { regionOfDivision, divisionOfTown } = this.arrays;
    return allRegions()[regionOfDivision[divisionOfTown[town] as number] as number];
  }

  countryOf(town: TownNumber): Country {
    const division = this.arrays.divisionOfTown[town] as number;
    return this.regionOf(town)?.country ?? (countryNamed(this.divisionAt(division).slice(0, 2)) as Country);
  }

  /** Its own name, and then its aliases. */
  namesOf(town: TownNumber): string[] {
    const { townOfAlias } = this.arrays;
    const names = [this.nameOf(town)];
    const first = firstWhere(townOfAlias.length, (alias) => (townOfAlias[alias] as number) >= town);
    for (let alias = first; townOfAlias[alias] === town; alias++) names.push(this.aliasAt(alias));
    return names;
  }

  /** Visits a town once for each of its names whose key is, or begins with, this one. */
  eachNamed(key: string, isWhole: boolean, visit: TownVisitor): void {
    const { aliasesByKey, townOfAlias } = this.arrays;
    for (let [town, end] = this.names.range(key, isWhole); town < end; town++) visit(town);
    for (let [at, end] = this.aliases.range(key, isWhole); at < end; at++) {
      const alias = aliasesByKey[at] as number;
      visit(townOfAlias[alias] as number, alias);
    }
  }

  eachBetween(south: number, north: number, visit: (town: TownNumber) => void): void {
    const { byLatitude } = this.arrays;
    const latitudeAt = (at: number): number => this.latitudeOf(byLatitude[at] as number);
    const first = firstWhere(this.count, (at) => latitudeAt(at) >= south);
    const end = firstWhere(this.count, (at) => latitudeAt(at) > north);
    for (let at = first; at < end; at++) visit(byLatitude[at] as number);
  }
}

let loaded: Towns | undefined;

/** They are read when first wanted, so a node that is never asked for a place does not hold them. */
export function worldTowns(): Towns {
  loaded ??= new Towns(unpackTowns(readFileSync(new URL('../../data/towns.bin', import.meta.url))));
  return loaded;
}

/** Whether the text is a name of a town that has at least so many people. Many common words are the name of some village. */
export function isKnownTown(text: string, leastPopulation: number = 0): boolean {
  const [towns, key] = [worldTowns(), nameKey(text)];
  let isKnown = false;
  towns.eachNamed(key, true, (town) => {
    isKnown ||= 10 ** towns.sizeOf(town) >= leastPopulation;
  });
  return isKnown;
}
