import { bareKey, countryNamed, isCodeOf, type Land, landOf, regionsNamed } from './lands.js';
import { nameKey, nameWords } from './names.js';
import { fitOf, WHOLE } from './qualifiers.js';
import { maySpell, spellingsOf } from './spellings.js';
import { type Town, worldTowns } from './towns.js';
import { POSTCODE, TOWN_ENDING } from './vocabulary.js';

const MAX_ADDRESS = 120;

export interface WrittenTown {
  city?: string | null | undefined;
  region?: string | null | undefined;
  country?: string | null | undefined;
}

/** As `landOf`, but a shop with no country is told by its town: "Salem" and "OR" are in Oregon. */
export function landOfShop({ city, region = null, country = null }: WrittenTown): Land {
  const land = landOf({ region, country });
  if (land.country || country?.trim() || !region || !city) return land;
  const regions = regionsNamed(region);
  const town = regions.length > 0 ? townsMeantBy({ city, region })[0] : undefined;
  return town?.region && regions.includes(town.region)
    ? { country: town.country, region: town.region }
    : land;
}

/** The towns that a whole address can be in, such as "12 Main St, Salem, OR 97301". What follows a town must be its surroundings. */
export function townsInAddress(address: string, land: WrittenTown): Town[] {
  const parts = address.slice(-MAX_ADDRESS).replace(POSTCODE, '').split(/[,\n]/);
  for (let at = Math.min(parts.length - 1, 1); at < parts.length; at++) {
    // Some village is named after nearly every land.
    if (at > 1 && isLand(parts[at] as string)) break;
    const words = (parts[at] as string).trim().split(/\s+/);
    for (let end = words.length; end > 0; end--) {
      const qualifier = nameWords([...words.slice(end), ...parts.slice(at + 1)].join(' '));
      const towns = townsMeantBy({ ...land, city: words.slice(0, end).join(' ') }).filter(
        ({ county, region, country }) => fitOf(qualifier, [county, region, country]) === WHOLE,
      );
      if (towns.length > 0) return towns;
    }
  }
  return [];
}

function isLand(text: string): boolean {
  return countryNamed(text) !== undefined || regionsNamed(text).some((region) => isCodeOf(region, text));
}

/** The towns that a shop's fields can mean, largest first. A region that the data does not know rules nothing out. */
export function townsMeantBy({ city, region, country }: WrittenTown): Town[] {
  const towns = worldTowns();
  const [named, aliased] = [new Set<number>(), new Set<number>()];
  for (const spelling of spellingsOf(city ?? '', true)) {
    towns.eachNamed(nameKey(spelling.text), true, (town, alias) => {
      const name = alias === undefined ? towns.nameOf(town) : towns.aliasAt(alias);
      if (maySpell(spelling, name)) (alias === undefined ? named : aliased).add(town);
    });
  }
  const land = landOf({ region: region ?? null, country: country ?? null });
  const inCountry = [...new Set([...named, ...aliased])]
    .map((town) => towns.at(town))
    .filter((town) => !country?.trim() || !land.country || town.country === land.country);

  const regions = land.region ? [land.region] : land.country || !region ? [] : regionsNamed(region);
  const county = bareKey(region ?? '');
  const inCounty = inCountry.filter((town) => county && town.county && bareKey(town.county) === county);
  const inRegion = inCountry.filter((town) => town.region && regions.includes(town.region));
  // "Scotland" as the country and a county as the region name both.
  const inBoth = inCounty.filter((town) => inRegion.includes(town));
  const isCountyMeant = !land.region || !regionsNamed(region ?? '').includes(land.region);
  const fitting =
    isCountyMeant && inBoth.length > 0
      ? inBoth
      : ([inRegion, inCounty].find((some) => some.length > 0) ?? (regions.length > 0 ? [] : inCountry));
  const weight = (town: Town): number => town.size - (named.has(town.number) ? 0 : 1);
  const shorter = city?.trim().replace(TOWN_ENDING, '');
  if (fitting.length === 0 && shorter && shorter !== city?.trim())
    return townsMeantBy({ city: shorter, region, country });
  // Aliases include old and rare names, so within a country a town's own name goes before a smaller or similar one's alias.
  const isOutranked = (town: Town): boolean =>
    !named.has(town.number) &&
    fitting.some(
      (other) => named.has(other.number) && other.country === town.country && other.size > weight(town),
    );
  return fitting.filter((town) => !isOutranked(town)).sort((a, b) => weight(b) - weight(a));
}
