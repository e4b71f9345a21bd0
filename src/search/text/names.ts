import { fold, replacementFor } from './fold.js';

/** Most names are words of Latin letters between single spaces. Those have one spelling, and sort by it. */
const SIMPLE = /^[A-Za-z\dÀ-ÖØ-öø-ÿ]+(?: [A-Za-z\dÀ-ÖØ-öø-ÿ]+)*$/;
/** What separates the parts of "Wal-Mart" and "K.F.C.", and a space in a script that needs none. */
const SEPARATOR =
  /[-.&\u00b7\u2010-\u2015\u30fb\uff06\uff0d\uff0e\uff65]|(?<=[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\uff66-\uff9f])[ \u3000]+/g;
const ELIDED_ARTICLE = /\b([A-Za-z]{1,2}|[Dd]ell|[Aa]ll)['`\u00b4\u2019](?=[^ ]{3})/g;

const SORTED_LENGTH = 200;
const ACCENTS = /[\u0300-\u036f]/g;
/** Letters such as ø and ß, and typographic forms of punctuation. Other scripts sort as they are written. */
const HAS_PLAIN_FORM = /(?![ -~])[\p{Script=Latin}\p{Script=Common}]/gu;

/** No folded text has two spaces in a row. */
export const BETWEEN_SPELLINGS = '  ';

export interface NameForms {
  /** The name as it is folded, and then the other ways in which it gets typed: in one word, or with "L'" set apart. */
  readonly spellings: string;
  /** What `NAME_ASC` compares: the name without case, accents or width, and with its punctuation. */
  readonly sorted: string;
}

export function formsOf(name: string): NameForms {
  if (!SIMPLE.test(name)) return { spellings: spellingsOf(name), sorted: sortedFormOf(name) };
  const spellings = fold(name);
  return { spellings, sorted: spellings.slice(0, SORTED_LENGTH) };
}

function spellingsOf(name: string): string {
  const spellings = new Set([name, name.replace(SEPARATOR, ''), name.replace(ELIDED_ARTICLE, '$1 ')]);
  return Array.from(spellings, fold).join(BETWEEN_SPELLINGS);
}

export function sortedFormOf(name: string): string {
  if (!/[^ -~]/.test(name)) return name.slice(0, SORTED_LENGTH).toLowerCase();
  const plain = name
    .normalize('NFKD')
    .replace(ACCENTS, '')
    .normalize('NFC')
    .replace(/[‘’‚‛′ʹʻʼʽˈ]/g, "'")
    .replace(/[‐-―−]/g, '-')
    .replace(HAS_PLAIN_FORM, (character) => replacementFor(character)?.trim() || character)
    .toLowerCase()
    .replaceAll('ς', 'σ');
  return plain.length > SORTED_LENGTH ? [...plain].slice(0, SORTED_LENGTH).join('') : plain;
}
