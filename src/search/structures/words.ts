import { inBatches, type Steps } from '../steps.js';
import { LONGEST_WORD } from '../text/characters.js';
import { fold } from '../text/fold.js';
import { keyedWordsOf } from '../text/keyed.js';
import { type Spelling, seamAt } from '../text/query.js';
import { isUnspaced, SHORT_WORD, wordsOf } from '../text/words.js';
import { codesOf } from './codes.js';
import { type Branch, LetterTree } from './letter-tree.js';
import { type Lists, ListsBuilder, sequence } from './lists.js';
import { Numbering } from './numbering.js';
import { type SharedTerms, type Terms, TermsBuilder } from './terms.js';
import { findNear } from './typos.js';

const SPACE = 0x20;
const MAX_BUCKETS = 2 ** 15;
/** It begins the terms that a shop is found by but does not write, so they are one range at the dictionary's start. */
const IMPLIED = '\x01';
const ONE_ASCII_WORD = /^[A-Za-z\d]+$/;
const AND_SIGN = /[&+＆＋]/;
const MAX_PIECES = 8;
/** A shorter piece must be a whole word, and comes only once. */
const TELLING_PIECE = 3;
const NO_HEADS: readonly number[] = [];

const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;
const isHangul = (code: number): boolean => code >= 0xac00 && code <= 0xd7a3;

/**
 * A word is found from its middle by its grams: each three letters, or each single one in Korean
 * and in a script without spaces.
 */
function eachGram(word: string, buckets: number, visit: (bucket: number) => void): void {
  const isSingle = isUnspaced(word);
  for (let from = 0; from < word.length; from++) {
    const to = from + (isSingle || isHangul(word.charCodeAt(from)) ? 1 : 3);
    if (to > word.length) continue;
    let hash = 0;
    for (let at = from; at < to; at++) hash = Math.imul(hash + word.charCodeAt(at), 0x9e3779b1);
    visit((hash >>> 12) % buckets);
  }
}

export function hasGram(word: string): boolean {
  return word.length >= 3 || isUnspaced(word) || isHangul(word.charCodeAt(0));
}

/** Some terms that a spelling finds. */
export interface Find {
  readonly terms: Terms;
  readonly from: number;
  readonly to: number;
  /** Those before this one are found whole. */
  readonly wholeTo: number;
  /** Terms that a shop must have too, since the spelling is those and this one written together. */
  readonly heads: readonly number[];
  readonly isName: boolean;
  /** Whether the shop writes what was typed, but for typos. */
  readonly isTyped: boolean;
  /** What was meant, if that is not the term: a category's word, or the letters that were typed with a typo. */
  readonly meant: string | undefined;
}

/** The words of an address are short and many, so only long words are split into them, and only into whole ones. */
export type WordsKind = 'names' | 'categories' | 'addresses';

/** A dictionary of words. */
export class Words {
  private readonly implied: Branch | undefined;

  constructor(
    readonly terms: Terms,
    private readonly kind: WordsKind,
    private readonly tree: LetterTree,
    private readonly wordsByGram: Lists,
  ) {
    this.implied = tree.branchOf(IMPLIED);
  }

  /** Adds to `finds` the words that a spelling begins, and those that it is when they are written together. */
  find(spelling: Spelling, typos: number, finds: Find[]): void {
    const { text, isTyped } = spelling;
    if (isUnspaced(text)) {
      this.findInside(text, isTyped, finds);
      return;
    }
    this.findFrom(spelling, 0, NO_HEADS, finds);
    // Korean has spaces, but shops often write none.
    if (isTyped && text.length > 1 && isHangul(text.charCodeAt(0))) this.findInside(text, false, finds);
    if (typos === 0) return;
    const { texts } = this.terms;
    findNear(this.tree, text, typos, {
      onBeginning: (from, to, length) =>
        finds.push(
          this.found(from, to, isCut(text) ? to : from, true, NO_HEADS, texts.at(from).slice(0, length)),
        ),
      // It is among the beginnings too, so it is found only when whole words are wanted.
      onWhole: (term) => finds.push(this.found(term, term, term + 1, true)),
    });
  }

  /** The written words that begin with `piece`, or that have it anywhere. For that it must have a gram. */
  withPiece(piece: string, isAnywhere: boolean): Find[] {
    if (isAnywhere) {
      const written = this.containing(piece).filter((term) => !this.isImplied(term));
      return written.map((term) => this.found(term, term + 1, term, true));
    }
    const begun = this.tree.follow(this.tree.root, piece, 0);
    return begun ? [this.found(begun.from, begun.to, begun.from, true)] : [];
  }

  private findFrom(spelling: Spelling, start: number, heads: readonly number[], finds: Find[]): void {
    const { text } = spelling;
    const isAddress = this.kind === 'addresses';
    const isLong = text.length > SHORT_WORD;
    const isRepeated = (term: number, end: number): boolean =>
      end - start < TELLING_PIECE && heads.includes(term);
    // Most words can be split into many short ones, but few into ones that a shop has together.
    const meetsHeads = (term: number): boolean =>
      heads.length < 2 || heads.every((head) => this.terms.haveRowInCommon(head, term));
    const onHead = (term: number, end: number): void => {
      if (isAddress && (!isLong || end - start < 2 || text.length - end < 2)) return;
      if ((spelling.seams & seamAt(end)) !== 0) return;
      if (isDigit(text.charCodeAt(end - 1)) && isDigit(text.charCodeAt(end))) return;
      if (heads.length < MAX_PIECES - 1 && !isRepeated(term, end) && meetsHeads(term))
        this.findFrom(spelling, end, [...heads, term], finds);
    };
    const mayBegin =
      !spelling.isWhole &&
      (start === 0 || (isLong && !isAddress && (text.length - start >= TELLING_PIECE || isCut(text))));
    for (let branch: Branch | undefined = this.tree.root; branch; ) {
      const isWritten: boolean = branch === this.tree.root;
      const begun = this.tree.follow(branch, text, start, onHead);
      branch = isWritten ? this.implied : undefined;
      if (!begun || isRepeated(begun.from, text.length)) continue;
      const { from, to } = begun;
      const wholeTo = mayBegin && isCut(text) ? to : begun.isWhole ? from + 1 : from;
      if (mayBegin || wholeTo > from)
        finds.push(
          this.found(
            from,
            mayBegin ? to : wholeTo,
            wholeTo,
            spelling.isTyped && isWritten && start === 0,
            heads,
          ),
        );
    }
  }

  /** Where a word can begin anywhere, it is whole if it runs to the end. */
  private findInside(text: string, isTyped: boolean, finds: Find[]): void {
    for (const term of this.containing(text)) {
      const isWhole = isCut(text) || this.terms.texts.at(term).endsWith(text);
      finds.push(this.found(term, term + 1, isWhole ? term + 1 : term, isTyped && !this.isImplied(term)));
    }
  }

  private found(
    from: number,
    to: number,
    wholeTo: number,
    isTyped: boolean,
    heads: readonly number[] = NO_HEADS,
    meant?: string,
  ): Find {
    return { terms: this.terms, from, to, wholeTo, heads, isName: this.kind === 'names', isTyped, meant };
  }

  private isImplied(term: number): boolean {
    return term < (this.implied?.to ?? 0);
  }

  /** Tests only the words that have the rarest gram of `piece`. */
  private containing(piece: string): number[] {
    const { terms, wordsByGram } = this;
    let rarest: Uint32Array | undefined;
    eachGram(piece, wordsByGram.count, (bucket) => {
      const words = wordsByGram.at(bucket);
      if (!rarest || words.length < rarest.length) rarest = words;
    });
    const found: number[] = [];
    for (const term of rarest ?? []) if (terms.texts.at(term).includes(piece)) found.push(term);
    return found;
  }
}

/** What follows the longest word that can be typed does not count. */
function isCut(text: string): boolean {
  return text.length >= LONGEST_WORD && [...text].length >= LONGEST_WORD;
}

/** Takes the texts of one shop after another. */
export class WordsBuilder {
  readonly terms = new TermsBuilder();
  /** A token is what stands between two spaces. Folding never reaches past one, so each is folded only once. */
  private readonly tokens = new Numbering();
  private readonly termLists: number[][] = [];

  constructor(private readonly kind: WordsKind) {}

  /** `codes` are those of `text`, of which only a part may be wanted. */
  add(text: string, codes: Uint16Array = codesOf(text), start: number = 0, end: number = text.length): void {
    const { tokens, terms, termLists } = this;
    // A token's number is twice its one term's, which spares a second lookup, or else odd and stands for a list.
    const numberFor = (from: number, to: number): number => {
      const numbers = this.numbersOf(text.slice(from, to));
      return numbers.length === 1 ? 2 * (numbers[0] as number) : 2 * termLists.push(numbers) - 1;
    };
    for (let from = start, to = start; from < end; from = ++to) {
      while (to < end && codes[to] !== SPACE) to++;
      const token = tokens.numberOfCodes(codes, from, to, numberFor);
      if ((token & 1) === 0) terms.addNumber(token >> 1);
      else for (const term of termLists[token >> 1] as number[]) terms.addNumber(term);
    }
  }

  /** Of a text's words, and of those that it implies. Some more of these can be given, folded. */
  numbersOf(text: string, moreImplied: readonly string[] = []): number[] {
    if (moreImplied.length === 0 && ONE_ASCII_WORD.test(text))
      return [this.terms.numberOf(text.toLowerCase())];
    const words = wordsOf(fold(text));
    const implied = [...moreImplied, ...(keyedWordsOf(text) ?? []), ...(AND_SIGN.test(text) ? ['&'] : [])];
    for (const word of implied) if (!words.includes(word)) words.push(IMPLIED + word);
    return words.map((word) => this.terms.numberOf(word));
  }

  *build(shopOfRow: Uint32Array, ...shared: SharedTerms[]): Steps<Words> {
    const [terms] = yield* this.terms.build(shopOfRow, ...shared);
    const { texts } = terms;
    const buckets = Math.min(4 * texts.count + 1, MAX_BUCKETS);
    const grams = new ListsBuilder();
    const addGram = (bucket: number): void => grams.add(bucket);
    yield* inBatches(texts.count, 8192, (from, to) => {
      for (let term = from; term < to; term++) {
        const text = texts.at(term);
        const word = text.startsWith(IMPLIED) ? text.slice(1) : text;
        if (isUnspaced(word) || (this.kind === 'names' && word === text)) eachGram(word, buckets, addGram);
        grams.endList();
      }
    });
    const wordsByGram = yield* grams.view().inverted(buckets, sequence(texts.count));
    return new Words(terms, this.kind, yield* LetterTree.of(texts), wordsByGram);
  }
}
