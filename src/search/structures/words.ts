import { inBatches, type Steps } from '../steps.js';
import { LONGEST_WORD } from '../text/characters.js';
import { isUnspaced } from '../text/words.js';
import { type Lists, ListsBuilder, sequence } from './lists.js';
import type { Mask } from './masks.js';
import type { Terms } from './terms.js';
import { type Extent, findNear } from './typos.js';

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

/** A dictionary of words. Each method adds the rows of the words that it finds to `mask`. */
export class Words {
  private constructor(
    readonly terms: Terms,
    private readonly wordsByGram: Lists,
  ) {}

  /** Only the words that `hasGrams` can be found from their middle. */
  static *of(terms: Terms, hasGrams: (word: string) => boolean): Steps<Words> {
    const { texts } = terms;
    const buckets = Math.min(4 * texts.count + 1, MAX_BUCKETS);
    const grams = new ListsBuilder();
    yield* inBatches(texts.count, 8192, (from, to) => {
      for (let term = from; term < to; term++) {
        const word = texts.at(term);
        const length = hasGrams(word) ? gramLength(word) : Number.POSITIVE_INFINITY;
        for (let at = 0; at + length <= word.length; at++) grams.add(bucketOf(word, at, length, buckets));
        grams.endList();
      }
    });
    return new Words(terms, yield* grams.view().inverted(buckets, sequence(texts.count)));
  }

  /** In a script without spaces, a word can begin anywhere. `meant` collects the beginnings that typos stand for. */
  markBeginning(mask: Mask, typed: string, typos: number, meant?: string[]): void {
    if (typos > 0) this.markNear(mask, typed, typos, 'beginning', meant);
    else if (isUnspaced(typed)) this.markContaining(mask, typed);
    else this.terms.mark(mask, ...this.terms.startingWith(typed));
  }

  /** What follows the longest word that can be typed does not count. */
  markWhole(mask: Mask, typed: string, typos: number, meant?: string[]): void {
    if (typed.length >= LONGEST_WORD && [...typed].length >= LONGEST_WORD)
      this.markBeginning(mask, typed, typos);
    else if (typos > 0) this.markNear(mask, typed, typos, 'whole', meant);
    else if (isUnspaced(typed)) this.markAmongGrams(mask, typed, (word) => word.endsWith(typed));
    else {
      const [first, end] = this.terms.startingWith(typed);
      if (first < end && this.terms.texts.lengthAt(first) === typed.length) this.terms.mark(mask, first);
    }
  }

  /** `piece` must have a gram. */
  markContaining(mask: Mask, piece: string): void {
    this.markAmongGrams(mask, piece, (word) => word.includes(piece));
  }

  private markNear(
    mask: Mask,
    typed: string,
    typos: number,
    extent: Extent,
    meant: string[] | undefined,
  ): void {
    const { terms } = this;
    findNear(terms.texts, typed, typos, extent, (from, to, length) => {
      terms.mark(mask, from, to);
      meant?.push(terms.texts.at(from).slice(0, length));
    });
  }

  /** Tests only the words that have the rarest gram of `piece`. */
  private markAmongGrams(mask: Mask, piece: string, matches: (word: string) => boolean): void {
    const { terms, wordsByGram } = this;
    const length = gramLength(piece);
    let rarest: Uint32Array | undefined;
    for (let at = 0; at + length <= piece.length; at++) {
      const words = wordsByGram.at(bucketOf(piece, at, length, wordsByGram.count));
      if (!rarest || words.length < rarest.length) rarest = words;
    }
    for (const term of rarest ?? []) if (matches(terms.texts.at(term))) terms.mark(mask, term);
  }
}
