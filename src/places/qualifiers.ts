import { bareKey, type Country, type Region } from './lands.js';
import { nameKey, nameWords } from './names.js';

/** A land that a place is in, or the text that stands for one, such as a county's name. */
export type Surrounding = Country | Region | string | undefined;

/** How well the words after a town's name, its qualifier, fit its surroundings. */
export const [UNFIT, BEGUN, WHOLE] = [0, 1, 2] as const;

interface Forms {
  keys: string[];
  words: string[];
}

const formsOfLands = new Map<Country | Region, Forms>();

function formsOf(surrounding: Country | Region | string): Forms {
  if (typeof surrounding === 'string')
    return { keys: [nameKey(surrounding), bareKey(surrounding)], words: nameWords(surrounding) };
  const { name, names, codes } = surrounding;
  const forms = formsOfLands.get(surrounding) ?? {
    keys: [...codes.map(nameKey), ...names.map(nameKey), ...names.map(bareKey)],
    words: [...nameWords(name), ...codes.map(nameKey)],
  };
  formsOfLands.set(surrounding, forms);
  return forms;
}

/** `WHOLE` if the words are names or codes of the surroundings, and `BEGUN` if some only begin one. */
export function fitOf(qualifier: readonly string[], surroundings: Surrounding[]): number {
  if (qualifier.length === 0) return WHOLE;
  const forms = surroundings.flatMap((each) => (each ? formsOf(each) : []));
  /** For the words from each place on. */
  const fits: number[] = [...qualifier.map(() => UNFIT), WHOLE];
  for (let from = qualifier.length - 1; from >= 0; from--) {
    for (let to = from + 1; to <= qualifier.length; to++) {
      if (fits[to] === UNFIT) continue;
      const typed = qualifier.slice(from, to).join('');
      const fit = Math.min(fitOfRun(typed, forms), fits[to] as number);
      fits[from] = Math.max(fits[from] as number, fit);
    }
  }
  return fits[0] as number;
}

function fitOfRun(typed: string, forms: Forms[]): number {
  if (forms.some(({ keys }) => keys.includes(typed) || keys.includes(bareKey(typed)))) return WHOLE;
  const isBegun = (form: string): boolean => form.startsWith(typed);
  // One or two letters begin a country's name in some language nearly always.
  const isTelling = typed.length > 2 || typed > '\u3000';
  return forms.some(({ keys, words }) => words.some(isBegun) || (isTelling && keys.some(isBegun)))
    ? BEGUN
    : UNFIT;
}
