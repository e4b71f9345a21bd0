import { inBatches, type Steps } from '../steps.js';
import { LONGEST_WORD } from '../text/characters.js';
import { fold } from '../text/fold.js';
import { isUnspaced, wordsOf } from '../text/words.js';
import { type Lists, ListsBuilder, sequence } from './lists.js';
import type { Mask } from './masks.js';
import { Numbering } from './numbering.js';
import { type Terms, TermsBuilder } from './terms.js';
import { findNear } from './typos.js';

const SPACE = 0x20;
const MAX_BUCKETS = 2 ** 15;

/** A word is found from its middle by its grams: each three letters, or each one in a script without spaces. */
function gramLength(word: string): number {
  return isUnspaced(word) ? 1 : 3;
}

function bucketOf(word: string, from: number, length: number, buckets: number): number {
  let hash = 0;
  for (let at = from; at < from + length; at++) hash = Math.imul(hash + word.charCodeAt(at), 0x9e3779b1);
  return (hash >>> 12) % buckets;
}

export function hasGram(word: string): boolean {
  return word.length >= gramLength(word);
}

/** Takes the rows in which a typed word is a whole word, and perhaps what its typos stood for. */
export interface WholeWords {
  readonly mask: Mask;
  readonly words?: string[];
  readonly beginnings?: string[];
}

/** A dictionary of words. Each method adds the rows of the words that it finds to `mask`. */
export class Words {
  constructor(
    readonly terms: Terms,
    private readonly wordsByGram: Lists,
  ) {}

  /** In a script without spaces, a word can begin anywhere. */
  markBeginning(mask: Mask, typed: string, typos: number = 0, whole?: WholeWords): void {
    const { terms } = this;
    // What follows the longest word that can be typed does not count.
    const isCut = typed.length >= LONGEST_WORD && [...typed].length >= LONGEST_WORD;
    const markBegun = (from: number, to: number): void => {
      terms.mark(mask, from, to);
      if (whole && isCut) terms.mark(whole.mask, from, to);
    };
    if (typos > 0) {
      findNear(terms.texts, typed, typos, {
        onBeginning(from, to, length) {
          markBegun(from, to);
          whole?.beginnings?.push(terms.texts.at(from).slice(0, length));
        },
        onWhole:
          whole &&
          ((term) => {
            terms.mark(whole.mask, term);
            whole.words?.push(terms.texts.at(term));
          }),
      });
    } else if (isUnspaced(typed)) {
      for (const term of this.containing(typed)) {
        markBegun(term, term + 1);
        if (whole && terms.texts.at(term).endsWith(typed)) terms.mark(whole.mask, term);
      }
    } else {
      const [from, to] = terms.startingWith(typed);
      markBegun(from, to);
      if (whole && from < to && terms.texts.lengthAt(from) === typed.length) terms.mark(whole.mask, from);
    }
  }

  /** `piece` must have a gram. */
  markContaining(mask: Mask, piece: string): void {
    for (const term of this.containing(piece)) this.terms.mark(mask, term);
  }

  /** Tests only the words that have the rarest gram of `piece`. */
  private containing(piece: string): number[] {
    const { terms, wordsByGram } = this;
    const length = gramLength(piece);
    let rarest: Uint32Array | undefined;
    for (let at = 0; at + length <= piece.length; at++) {
      const words = wordsByGram.at(bucketOf(piece, at, length, wordsByGram.count));
      if (!rarest || words.length < rarest.length) rarest = words;
    }
    const found: number[] = [];
    for (const term of rarest ?? []) if (terms.texts.at(term).includes(piece)) found.push(term);
    return found;
  }
}

/** Takes the texts of one shop after another. */
export class WordsBuilder {
  readonly terms = new TermsBuilder();
  /** A token is what stands between two spaces. Folding never reaches past one, so each is folded only once. */
  private readonly tokens = new Numbering();
  private readonly termsOfToken: (number | number[])[] = [];

  /** Only the words that `hasGrams` can be found from their middle. */
  constructor(private readonly hasGrams: (word: string) => boolean) {}

  add(text: string): void {
    for (let from = 0, to = 0; from < text.length; from = ++to) {
      while (to < text.length && text.charCodeAt(to) !== SPACE) to++;
      const token = this.tokens.numberOf(text, from, to);
      if (token === this.termsOfToken.length) {
        const numbers = this.numbersOf(text.slice(from, to));
        this.termsOfToken.push(numbers.length === 1 ? (numbers[0] as number) : numbers);
      }
      const terms = this.termsOfToken[token] as number | number[];
      if (typeof terms === 'number') this.terms.addNumber(terms);
      else this.terms.addNumbers(terms);
    }
  }

  numbersOf(text: string): number[] {
    return wordsOf(fold(text)).map((word) => this.terms.numberOf(word));
  }

  *build(shopOfRow: Uint32Array): Steps<Words> {
    const [terms] = yield* this.terms.build(shopOfRow);
    const { texts } = terms;
    const buckets = Math.min(4 * texts.count + 1, MAX_BUCKETS);
    const grams = new ListsBuilder();
    yield* inBatches(texts.count, 8192, (from, to) => {
      for (let term = from; term < to; term++) {
        const word = texts.at(term);
        const length = this.hasGrams(word) ? gramLength(word) : Number.POSITIVE_INFINITY;
        for (let at = 0; at + length <= word.length; at++) grams.add(bucketOf(word, at, length, buckets));
        grams.endList();
      }
    });
    return new Words(terms, yield* grams.view().inverted(buckets, sequence(texts.count)));
  }
}
