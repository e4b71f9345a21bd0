// What each character folds to, and which characters make words, in terms of Unicode's properties.

const inScripts = (property: 'Script' | 'Script_Extensions', names: string): RegExp =>
  new RegExp(`[${names.replace(/(\w+)\s*/g, `\\p{${property}=$1}`)}]`, 'u');

const INVISIBLE = /(?!\p{White_Space})[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}]/u;
/** No property has them all: keyboards also give accents, primes and the letters for a glottal stop. */
const APOSTROPHE = /['`´‘’‛′‵❛❜ʹʻʼʽʾʿˈˊˋꞌ\u0384\u1fbd\u1fbf\u1ffd\u055a\u05f3\u07f4\u07f5]/u;
/** The tatweel only stretches a word. The small waw and yeh are vowel marks, though they count as letters. */
const ARABIC_FILLER = /[\u0640\u06e5\u06e6]/u;
const FULL_STOP = /[.。։።᙮᠃᠉꓿꘎꛳।॥။។\u06d4\u0701\u0702]/u;
/** The katakana middle dot is a hyphen to Unicode, but no dash. */
const SEPARATOR = /[\p{White_Space}\p{Dash}・]/u;

/** Their marks are accents, or vowels that writers leave out. In other scripts a mark changes the word. */
const HAS_OPTIONAL_MARKS = inScripts(
  'Script',
  'Inherited Common Greek Coptic Cyrillic Glagolitic Arabic Hebrew Syriac Samaritan Mandaic Ethiopic Hangul',
);
const KANA_VOICING = /[\u3099\u309a]/u;
const HINDI_NUKTA = '\u093c';

const WRITTEN_WITHOUT_SPACES = inScripts(
  'Script_Extensions',
  `Han Hiragana Katakana Bopomofo Yi Tangut Nushu Thai Lao Khmer Myanmar Tibetan
   Tai_Le New_Tai_Lue Tai_Tham Tai_Viet Ahom Javanese Balinese`,
);
/** These two planes are kept for ideographs, including those not yet assigned. */
const IDEOGRAPHIC_PLANES = /[\u{20000}-\u{3fffd}]/u;

/** Letters that people write for one another, and that Unicode does not relate. */
const VARIANTS = new Map(
  [
    // Latin and Cyrillic letters that most keyboards lack.
    ...['əe', 'ǝe', 'ɔo', 'ɑa', 'ґг'],
    // Arabic, Persian and Urdu forms of alef, yeh, kaf and heh.
    ...['\u0671\u0627', '\u0672\u0627', '\u0673\u0627', '\u0649\u064a', '\u06cc\u064a', '\u06d2\u064a'],
    ...['\u06a9\u0643', '\u0629\u0647', '\u06be\u0647', '\u06c1\u0647', '\u06c3\u0647', '\u06d5\u0647'],
    // Hebrew final letters, Yiddish ligatures and the gershayim.
    ...['\u05da\u05db', '\u05dd\u05de', '\u05df\u05e0', '\u05e3\u05e4', '\u05e5\u05e6'],
    ...['\u05f0\u05d5\u05d5', '\u05f1\u05d5\u05d9', '\u05f2\u05d9\u05d9', '\u05f4"'],
    // Hindi's two nasal signs, and Bengali and Malayalam letters that are also typed with a joiner.
    ...['\u0901\u0902', 'ৎত্', 'ൺണ്', 'ൻന്', 'ർര്', 'ൽല്', 'ൾള്', 'ൿക്'],
    // The small kana of place names, and voicing marks typed as characters of their own.
    ...['ゕか', 'ゖけ', '゛\u3099', '゜\u309a'],
  ].map((letters) => [letters.charAt(0), letters.slice(1)]),
);

const KATAKANA_WITH_HIRAGANA = /[ァ-ヶヽヾ]/u;
const KATAKANA_OFFSET = 0x60;
const DIGIT = /\p{Nd}/u;

const isOptionalMark = (character: string): boolean =>
  character === HINDI_NUKTA ||
  (/\p{M}/u.test(character) && HAS_OPTIONAL_MARKS.test(character) && !KANA_VOICING.test(character));

/** Unicode assigns digits in unbroken runs from zero to nine. */
function valueOfDigit(codePoint: number): number {
  let first = codePoint;
  while (DIGIT.test(String.fromCodePoint(first - 1))) first--;
  return (codePoint - first) % 10;
}

/** The first rule that applies to a character. `unaccent` has Postgres's own replacements, such as o for ø. */
function foldOnce(character: string, unaccent: Map<string, string>): string {
  const codePoint = character.codePointAt(0) as number;
  if ([INVISIBLE, APOSTROPHE, ARABIC_FILLER].some((dropped) => dropped.test(character))) return '';
  if (isOptionalMark(character)) return '';
  if (SEPARATOR.test(character) || FULL_STOP.test(character)) return ' ';
  if (DIGIT.test(character)) return String(valueOfDigit(codePoint));
  const variant = VARIANTS.get(character);
  if (variant) return variant;
  const decomposed = character.normalize('NFKD');
  if (decomposed !== character) return decomposed;
  if (KATAKANA_WITH_HIRAGANA.test(character)) return String.fromCodePoint(codePoint - KATAKANA_OFFSET);
  // By way of upper case, so that letters with two lower cases, such as sigma, get one.
  return unaccent.get(character) ?? character.toUpperCase().toLowerCase();
}

/** Applies the rules until none changes anything. The result is decomposed. */
export function foldCharacter(character: string, unaccent: Map<string, string>): string {
  const once = foldOnce(character, unaccent);
  return once === character ? once : [...once].map((part) => foldCharacter(part, unaccent)).join('');
}

const isInWord = (character: string): boolean => /[\p{L}\p{N}\p{M}]/u.test(character);

export const isUnspacedLetter = (character: string): boolean =>
  IDEOGRAPHIC_PLANES.test(character) || (isInWord(character) && WRITTEN_WITHOUT_SPACES.test(character));

export const isSpacedLetter = (character: string): boolean =>
  isInWord(character) && !isUnspacedLetter(character);

/** Marks of a nonzero combining class are the ones that move ahead of U+0345 or behind U+0334. */
const isReordered = (character: string): boolean =>
  [`\u0345${character}`, `${character}\u0334`].some((pair) => pair.normalize('NFD') !== pair);

/**
 * The characters that composition joins or reorders, among those that folding keeps. Unicode never
 * changes how an assigned character composes, and every version from Postgres 15's on has all of
 * these. Above U+FFFF that is not so, and text stays decomposed.
 */
export function composingCharacters(
  characters: string[],
  isKept: (character: string) => boolean,
): Set<string> {
  const composing = new Set<string>();
  for (const character of characters.filter((each) => each.length === 1)) {
    const parts = [...character.normalize('NFD')];
    if (!parts.every(isKept)) continue;
    if (parts.length > 1 || (parts[0] === character && isReordered(character)))
      for (const member of [character, ...parts]) composing.add(member);
  }
  return composing;
}
