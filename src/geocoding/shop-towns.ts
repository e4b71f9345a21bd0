import { townsInAddress, townsMeantBy } from '../places/find-town.js';
import { type Country, landOf, type Region } from '../places/lands.js';
import type { Town } from '../places/towns.js';
import type { Point } from '../search/sphere.js';
import { isInLand, isInTown } from './trust.js';

/** What it adds to a town's size, a logarithm, if all the catalogue's other towns can be in its country, and in its region. */
const [FOR_COUNTRY, FOR_REGION] = [4, 4];
/** A town is taken for a shop's only if it leads its namesakes by this much, which is five times the people. */
const LEAD = 0.7;

export type Address = Record<'address' | 'city' | 'region' | 'postalCode' | 'country', string | null>;

export interface ShopTown {
  /** Undefined if its town is not known, or could be any of several. */
  middle: Point | undefined;
  isAmbiguous: boolean;
  /** Whether a geocoder's answer is close enough to its town, or else to its region or country. */
  isPlausible(point: Point): boolean;
}

function candidatesFor(shop: Address): Town[] {
  return shop.city?.trim() ? townsMeantBy(shop) : townsInAddress(shop.address ?? '', shop);
}

/** Tells a shop's town from its namesakes by the rest of the catalogue: among Oregon's towns, Salem is not India's. */
export class ShopTowns {
  private readonly shares = new Map<Country | Region | undefined, number>();

  /** `sample` has some shops, each of another town. */
  constructor(sample: Address[]) {
    const named = sample.map(candidatesFor).filter((towns) => towns.length > 0);
    for (const towns of named) {
      for (const land of new Set(towns.flatMap(({ country, region }) => [country, region ?? country])))
        this.shares.set(land, (this.shares.get(land) ?? 0) + 1 / named.length);
    }
  }

  /** `neighbours` is the middle of the shops that give the same town or postcode, and have a position. */
  of(shop: Address, neighbours: Point | undefined): ShopTown {
    const candidates = candidatesFor(shop);
    const score = ({ size, country, region }: Town): number =>
      size + FOR_COUNTRY * (this.shares.get(country) ?? 0) + FOR_REGION * (this.shares.get(region) ?? 0);
    const ranked = candidates.toSorted((a, b) => score(b) - score(a));
    const best = ranked[0];
    const isAmbiguous = ranked.some(
      (town) => best && score(best) - score(town) < LEAD && !isInTown(town, best),
    );
    const confirmed = neighbours && ranked.find((town) => isInTown(neighbours, town));
    const { region, country } = landOf(shop);
    const land = region ?? country;
    const fitsLand = (point: Point): boolean => !land || isInLand(point, land);
    // The bundled data lacks most hamlets.
    const own = neighbours && !confirmed && fitsLand(neighbours) ? neighbours : undefined;
    const possible = own ? [own, ...ranked] : ranked;
    return {
      middle: confirmed ?? (isAmbiguous ? undefined : best) ?? own,
      isAmbiguous,
      isPlausible: (point) =>
        ranked.length > 0
          ? possible.some((town) => isInTown(point, town))
          : own
            ? isInTown(point, own)
            : fitsLand(point),
    };
  }
}
