import { type Country, landOf, type Region, regionsNamed } from '../../places/lands.js';
import { fold } from '../text/fold.js';
import { wordsOf } from '../text/words.js';

/**
 * What else a shop's region and country are called: their codes and English names, and a region's other names
 * of one word. Where the country is not known, the region counts as each one that has its name or code.
 */
export function landWordsOf(written: { region: string; country: string }): string[] {
  const { country, region } = landOf(written);
  const regions = region ? [region] : country || !written.region ? [] : regionsNamed(written.region);
  const otherNames = regions.flatMap(({ names }) => names.filter((name) => !/[ -]/.test(name)));
  const lands: (Country | Region)[] = [...regions, ...(country ? [country] : [])];
  // "UK" is no code of ISO's.
  const initials = country?.names.filter((name) => /^U[A-Z]{1,2}$/.test(name)) ?? [];
  const names = lands.flatMap(({ name, codes }) => [name, ...codes.filter((code) => !/\d/.test(code))]);
  return wordsOf(fold([...names, ...otherNames, ...initials].join(' ')));
}
