import { fold } from './fold.js';
import { keyedWordsOf } from './keyed.js';
import { NAME_SYNONYMS, NOT_PLURALS, PLURALS, STREET_ENDINGS, SYNONYMS } from './word-lists.js';
import { cutWord, isUnspaced, SHORT_WORD, wordsOf } from './words.js';

export const MAX_WORDS = 20;
const MAX_JOINED = 4;
const HAN_START = /^\p{Script=Han}/u;

/** One way to write a part of a query. */
export interface Spelling {
  /** The places in the query at which that part begins and ends. */
  readonly from: number;
  readonly to: number;
  readonly text: string;
  /** The `seamAt` each place where typed words were joined. To split it there would find nothing new. */
  readonly seams: number;
  readonly isTyped: boolean;
  /** If set, it does not find the words that it only begins. */
  readonly isWhole: boolean;
  /** If not set, it is looked for in names and categories only. */
  readonly inAddresses: boolean;
}

/** A shop matches if it has spellings that lead from place 0 to `end`. */
interface Ways {
  /** In order of `from`. */
  readonly spellings: readonly Spelling[];
  readonly end: number;
}

/** What a visitor typed. */
export class Query {
  readonly words: readonly string[];
  private readonly keyed: readonly string[];
  private knownWays: Ways | undefined;

  /** `phrase` is all of `text`, folded. */
  constructor(
    readonly text: string,
    readonly phrase: string,
  ) {
    this.words = wordsOf(phrase).map(cutWord);
    this.keyed = keyedWordsOf(text) ?? this.words;
    // A word that comes again matters only to a name such as "Wallawalla".
    if (this.words.length > MAX_WORDS) this.keyed = this.words = [...new Set(this.words)];
  }

  /** They can take 30 KB, so a search that is still waiting for its turn has none. */
  get ways(): Ways {
    this.knownWays ??= waysOf(this.words, this.keyed);
    return this.knownWays;
  }
}

export function seamAt(offset: number): number {
  return offset < 32 ? 1 << offset : 0;
}

/** Undefined for a text that is blank after folding. */
export function queryOf(text: string): Query | undefined {
  const phrase = fold(text);
  return phrase ? new Query(text, phrase) : undefined;
}

function waysOf(words: readonly string[], keyed: readonly string[]): Ways {
  const spellings: Spelling[] = [];
  let end = 0;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as string;
    end = isUnspaced(word)
      ? addUnspaced(spellings, end, word, cutWord(keyed[at] ?? word))
      : addSpaced(spellings, end, words, keyed, at);
  }
  return { spellings, end };
}

/** Adds the spellings that begin with the word at `first`, alone and joined to the next. It takes one place. */
function addSpaced(
  spellings: Spelling[],
  from: number,
  words: readonly string[],
  keyedWords: readonly string[],
  first: number,
): number {
  // Alone, "saint" is not meant to find every "St" of a street.
  const isAlone = words.length === 1;
  let [joined, keyed, seams, keyedSeams] = ['', '', 0, 0];
  for (let count = 1; count <= MAX_JOINED; count++) {
    const word = words[first + count - 1];
    if (word === undefined || isUnspaced(word)) break;
    seams |= seamAt(joined.length);
    keyedSeams |= seamAt(keyed.length);
    joined += word;
    keyed += keyedWords[first + count - 1] ?? word;
    const add = (text: string, seams: number, isWhole: boolean, inAddresses: boolean): unknown =>
      spellings.push({
        from,
        to: from + count,
        text,
        seams,
        isTyped: text === word && count === 1,
        isWhole,
        inAddresses,
      });
    add(joined, seams, count > 1 && joined.length <= SHORT_WORD, true);
    if (keyed !== joined) add(keyed, keyedSeams, count > 1 && keyed.length <= SHORT_WORD, true);

    const mayGoOn = first > 0 && first + count === words.length;
    for (const text of SYNONYMS.of(joined, mayGoOn)) if (text !== joined) add(text, 0, true, !isAlone);
    for (const text of NAME_SYNONYMS.of(joined, mayGoOn)) if (text !== joined) add(text, 0, true, false);
    for (const text of STREET_ENDINGS.swapped(joined)) add(text, seams, true, true);
    if (!NOT_PLURALS.has(joined)) for (const text of PLURALS.swapped(joined)) add(text, seams, true, false);
  }
  return from + 1;
}

/** Such a word may run a name and a street together, so it can be cut into pieces. Each character takes a place. */
function addUnspaced(spellings: Spelling[], start: number, word: string, keyed: string): number {
  const characters = [...keyed];
  const { length } = characters;
  const add = (from: number, to: number, text: string, isTyped: boolean = false): unknown =>
    spellings.push({
      from: start + from,
      to: start + to,
      text,
      seams: 0,
      isTyped,
      isWhole: false,
      inAddresses: true,
    });
  add(0, length, word, true);
  if (keyed !== word) add(0, length, keyed);
  // A longer piece than these is made of them.
  const shortest = HAN_START.test(word) ? 2 : 3;
  for (let from = 0; length >= 2 * shortest && from < length; from += from === 0 ? shortest : 1) {
    for (let to = from + shortest; to < from + 2 * shortest && to <= length; to++)
      if (to === length || to + shortest <= length) add(from, to, characters.slice(from, to).join(''));
  }
  return start + length;
}

/** The query's text with other words, or with none, in place of some. The rest stays as it was typed. */
export function rewritten({ text }: Query, replace: (word: string) => string): string {
  const tokens = text.split(' ').map((token) => {
    const words = wordsOf(fold(token)).map(cutWord);
    const replaced = words.map(replace);
    return replaced.every((word, at) => word === words[at]) ? token : replaced.join(' ');
  });
  const hasWord = (token: string): boolean => wordsOf(fold(token)).length > 0;
  return tokens
    .slice(tokens.findIndex(hasWord), tokens.findLastIndex(hasWord) + 1)
    .join(' ')
    .replace(/ +/g, ' ')
    .replace(/^ |[ ,]+$/g, '');
}

/** Digits do not count, since a postcode or a house number that is nearly right is another one. */
export function typosAllowed(word: string): number {
  const letters = word.length < 5 || isUnspaced(word) ? 0 : [...word.replace(/\p{N}/gu, '')].length;
  return letters >= 9 ? 2 : letters >= 5 ? 1 : 0;
}
