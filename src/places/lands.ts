import { readFileSync } from 'node:fs';
import { nameKey, nameWords } from './names.js';

/** A land is a country or one of its regions. */
interface Named {
  /** In English. */
  readonly name: string;
  /** That name, and those in its own and some other languages. */
  readonly names: readonly string[];
  /** Its ISO 3166 code, and then others in use. Empty for a region that has none. */
  readonly codes: readonly string[];
}

export interface Country extends Named {
  /** ISO 3166-1 alpha-2, such as `US`. */
  readonly code: string;
  readonly regions: readonly Region[];
}

/** A state, province or other first division of a country. */
export interface Region extends Named {
  /** ISO 3166-2 without the country, such as `OR`. */
  readonly code: string | undefined;
  readonly country: Country;
}

export interface Land {
  country: Country | undefined;
  region: Region | undefined;
}

/** Words that say what kind of division it is, which people write or leave out as they please. */
const KIND_WORDS = new Set(
  `of de del di the state estado province provincia region regione oblast county co prefecture governorate
  district department canton kanton voivodeship municipality autonomous sheng shi`.split(/\s+/),
);
const KIND_ENDING = /(?<=..)(?:省|市|州|县|縣|県|府|都|自治区|自治區)$/;

/** Shops give them as their country. */
export const UK_NATIONS: readonly string[] = ['England', 'Scotland', 'Wales', 'Northern Ireland'];

/** A name's key without the words for its kind, so that "County Cork" is "Cork". */
export function bareKey(name: string): string {
  return bareKeyOf(nameWords(name));
}

function bareKeyOf(words: string[]): string {
  return words
    .filter((word) => !KIND_WORDS.has(word))
    .join('')
    .replace(KIND_ENDING, '');
}

class Lands {
  readonly countries = new Map<string, Country>();
  /** In the order of the file, by which towns name them. */
  readonly regions: Region[] = [];

  /** A line is a country, or a region of the last country if it begins with a tab. */
  constructor(text: string) {
    let country!: Country & { regions: Region[] };
    for (const line of text.trimEnd().split('\n')) {
      const [codes = [], names = []] = line
        .replace(/^\t/, '')
        .split('\t')
        .map((list) => (list ? list.split('|') : []));
      const named = { name: names[0] as string, names, codes };
      if (line.startsWith('\t')) {
        const region = { ...named, code: codes[0], country };
        country.regions.push(region);
        this.regions.push(region);
      } else {
        country = { ...named, code: codes[0] as string, regions: [] };
        for (const name of [...codes, ...names]) this.countries.set(nameKey(name), country);
      }
    }
  }
}

/** For the regions of one country or of the world, made when first wanted. */
const regionIndexes = new Map<readonly Region[], Map<string, Region[]>>();

function indexOf(regions: readonly Region[]): Map<string, Region[]> {
  const byKey = new Map<string, Region[]>();
  const add = (key: string, region: Region): void => {
    const known = byKey.get(key) ?? [];
    if (key && !known.some(({ country }) => country === region.country)) byKey.set(key, known.concat(region));
  };
  // Within a country the first to claim a key keeps it, so "Moscow" is the city and not "Moscow Oblast".
  for (const region of regions) add(nameKey(region.name), region);
  const bare: [string, Region][] = [];
  for (const region of regions) {
    for (const code of region.codes) add(nameKey(code), region);
    for (const words of region.names.map(nameWords)) {
      const [whole, shorter] = [words.join(''), bareKeyOf(words)];
      add(whole, region);
      if (shorter !== whole) bare.push([shorter, region]);
    }
  }
  for (const [key, region] of bare) add(key, region);
  regionIndexes.set(regions, byKey);
  return byKey;
}

let loaded: Lands | undefined;

function lands(): Lands {
  loaded ??= new Lands(readFileSync(new URL('../../data/lands.tsv', import.meta.url), 'utf8'));
  return loaded;
}

/** The first look among all regions takes some 50 ms, which no request should wait for. */
export function loadRegions(): void {
  regionsNamed('');
}

export function allRegions(): readonly Region[] {
  return lands().regions;
}

/** The country with this name or code: "US", "U.S.A.", "United States" or "美国". */
export function countryNamed(text: string): Country | undefined {
  return lands().countries.get(nameKey(text));
}

/** The regions with this name or code, at most one of each country: "WA" is Washington and Western Australia. */
export function regionsNamed(text: string, among: readonly Region[] = allRegions()): readonly Region[] {
  const index = regionIndexes.get(among) ?? indexOf(among);
  const [whole, bare] = [nameKey(text), bareKey(text)];
  const exact = index.get(whole) ?? [];
  if (bare === whole) return exact;
  const isOfOtherCountry = (region: Region): boolean =>
    exact.every(({ country }) => country !== region.country);
  return [...exact, ...(index.get(bare) ?? []).filter(isOfOtherCountry)];
}

/** A country's region with this name or code: "Oregon", "OR" or "US-OR". */
export function regionNamed(text: string, country: Country): Region | undefined {
  const name = text.toUpperCase().startsWith(`${country.code}-`) ? text.slice(3) : text;
  return regionsNamed(name, country.regions)[0];
}

/**
 * What a shop's `country` and `region` stand for. "Scotland" as a country is a region of the United Kingdom.
 * With no country, a region counts only by a name that no other has, since most codes are used by several.
 */
export function landOf(written: { country?: string | null; region?: string | null }): Land {
  const [countryText, regionText] = [written.country?.trim(), written.region?.trim()];
  if (!countryText) {
    const [region, other] = regionText ? regionsNamed(regionText) : [];
    const isCertain = region && !other && !isCodeOf(region, regionText as string);
    return isCertain ? { country: region.country, region } : { country: undefined, region: undefined };
  }
  const country = countryNamed(countryText);
  if (country) return { country, region: regionText ? regionNamed(regionText, country) : undefined };
  const region = regionNamed(countryText, countryNamed('GB') as Country);
  return { country: region?.country, region };
}

export function isCodeOf(land: Country | Region, text: string): boolean {
  const key = nameKey(text);
  return land.codes.some((code) => nameKey(code) === key);
}
