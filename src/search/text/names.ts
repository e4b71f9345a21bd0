import { fold, replacementFor } from './fold.js';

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

/** For each Latin-1 letter or digit that folds to one, that one's code. Otherwise 0. */
export const SIMPLE_CODES = Uint8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  const folded = /[A-Za-z\dÀ-ÖØ-öø-ÿ]/.test(character) ? fold(character) : '';
  return folded.length === 1 ? folded.charCodeAt(0) : 0;
});

/** Most names are words of such letters between single spaces. Those have one spelling, and sort by it. */
export function isSimple(codes: Uint16Array, from: number, to: number): boolean {
  let isInWord = false;
  for (let at = from; at < to; at++) {
    const code = codes[at] as number;
    if (code === 0x20 ? !isInWord : code > 0xff || SIMPLE_CODES[code] === 0) return false;
    isInWord = code !== 0x20;
  }
  return isInWord && to - from <= SORTED_LENGTH;
}

export function formsOf(name: string): NameForms {
  return { spellings: spellingsOf(name), sorted: sortedFormOf(name) };
}

function spellingsOf(name: string): string {
  const spellings = new Set([name, name.replace(SEPARATOR, ''), name.replace(ELIDED_ARTICLE, '$1 ')]);
  return spellings.size === 1 ? fold(name) : [...spellings].map(fold).join(BETWEEN_SPELLINGS);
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
