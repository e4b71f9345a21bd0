import { languageTag, words } from '../shared/language.js';
import { joined } from '../shared/text.js';
import { en } from '../shared/words/en.js';

/** Imports bring tags such as `car_repair`, and OpenStreetMap's `yes` for a shop of no stated kind. */
export function categoryLabel(name: string): string {
  if (name === 'yes') return words.otherCategory;
  const isTag = !name.includes(' ') && name === name.toUpperCase() && name.includes('_');
  const spaced = (isTag ? name.toLowerCase() : name).replace(/_+/g, ' ').trim() || name;
  // Whoever wrote a capital, as in iPhone, meant it.
  return spaced === spaced.toLowerCase() ? spaced.replace(/^./u, (first) => first.toUpperCase()) : spaced;
}

const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
let codesByName: Map<string | undefined, string> | undefined;

/** Of a country that is given by its code or by its English name. */
function countryCodeOf(country: string): string | undefined {
  if (/^[a-z]{2}$/i.test(country)) return country.toUpperCase();
  if (!codesByName) {
    const english = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
    const codes = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
    codesByName = new Map(codes.map((code) => [english.of(code)?.toLowerCase(), code]));
  }
  return codesByName.get(country.toLowerCase());
}

/** In the page's language, or as it was given if it is not known. */
export function countryLabel(country: string | null): string | null {
  const code = country && countryCodeOf(country);
  return (code && new Intl.DisplayNames(languageTag, { type: 'region' }).of(code)) || country;
}

/** North America's numbers are all grouped alike, and files often hold only their digits. */
export function phoneLabel(phone: string, country: string | null): string {
  const isNorthAmerican = ['US', 'CA'].includes(countryCodeOf(country ?? '') ?? '');
  return isNorthAmerican ? phone.replace(/^(\d{3})(\d{3})(\d{4})$/, '($1) $2-$3') : phone;
}

interface Named {
  name: string;
  region: string | null;
  country: string | null;
}

export function placeLabel({ name, region, country }: Named): string {
  return name === country ? (countryLabel(country) ?? name) : joined([name, region ?? countryLabel(country)]);
}

/** What is left of a text that asks for shops near the visitor, such as "cafe near me". Undefined for any other. */
export function withoutNearMe(text: string): string | undefined {
  // Many people search in English, whatever their browser speaks.
  const last = `(^|\\s)(${[...words.nearMePhrases, ...en.nearMePhrases].join('|')})$`;
  // Chinese puts it first. After a name it means near that place.
  const pattern = languageTag.startsWith('zh') ? `^(${words.nearMePhrases.join('|')})|${last}` : last;
  const rest = text.replace(new RegExp(pattern, 'i'), '');
  return rest === text ? undefined : rest.trim();
}
