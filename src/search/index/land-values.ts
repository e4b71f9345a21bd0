import { landOfShop, type WrittenTown } from '../../places/find-town.js';
import { countryNamed, regionNamed, regionsNamed, UK_NATIONS } from '../../places/lands.js';
import { fold } from '../text/fold.js';

/* A region or a country that the bundled data knows is tagged with its English name, however a shop writes it. */

/** The values of a shop's tags for city, region and country. "Scotland" as a country stays apart from "England". */
export function valuesOfTown(town: Record<keyof WrittenTown, string>): [string, string, string] {
  const region = town.region ? landOfShop(town).region : undefined;
  const isOwn = region && (countryNamed(town.country) || !town.country.trim());
  return [
    fold(town.city),
    fold(isOwn ? region.name : town.region),
    fold(countryNamed(town.country)?.name ?? town.country),
  ];
}

/** Those that `filter.region` stands for. A code such as "WA" is in use in several countries. */
export function regionValues(given: string): string[] {
  const country = /^[a-z]{2}-/i.test(given) ? countryNamed(given.slice(0, 2)) : undefined;
  const coded = country && regionNamed(given, country);
  return [fold(given), ...(coded ? [coded] : regionsNamed(given)).map(({ name }) => fold(name))];
}

/** Those that `filter.country` stands for. */
export function countryValues(given: string): string[] {
  const country = countryNamed(given);
  return [country?.name ?? given, ...(country?.code === 'GB' ? UK_NATIONS : [])].map(fold);
}
