import type { Steps } from '../steps.js';
import { isUnspaced } from '../text/words.js';
import { NumbersBuilder } from './lists.js';
import type { Texts } from './texts.js';

const WORDS_PER_STEP = 32_768;

/** A node, with the number of the first word past its own and the length of the text that leads to it. */
export interface Branch {
  readonly node: number;
  readonly to: number;
  readonly offset: number;
}

/** The words that a text begins. */
export interface Begun {
  readonly from: number;
  readonly to: number;
  /** Whether the first of them is that text. */
  readonly isWhole: boolean;
}

/** Letters share the 32 bits, but those from a to z have one each. */
export function bitOf(letter: number): number {
  return 1 << letter;
}

export function widthOf(letter: number): number {
  return letter > 0xffff ? 2 : 1;
}

/**
 * A sorted dictionary as a tree of letters, in which a node stands for the words with one beginning. Nodes are
 * numbered level by level, so a node's children lie side by side. A node of one word has none: the rest is in `texts`.
 */
export class LetterTree {
  readonly root: Branch;

  private constructor(
    readonly texts: Texts,
    readonly letters: Uint32Array,
    readonly firstWords: Uint32Array,
    /** Those of node `n` end where those of `n + 1` begin. */
    readonly firstChildren: Uint32Array,
    /** The `bitOf` each letter that can follow. It spares a search most visits to nodes and texts. */
    readonly nextLetters: Uint32Array,
  ) {
    this.root = { node: 0, to: texts.count, offset: 0 };
  }

  static *of(texts: Texts): Steps<LetterTree> {
    const [letters, firstWords, firstChildren] = [
      new NumbersBuilder(),
      new NumbersBuilder(),
      new NumbersBuilder(),
    ];
    const [nextLetters, ends, offsets] = [new NumbersBuilder(), new NumbersBuilder(), new NumbersBuilder()];
    const add = (letter: number, from: number, to: number, offset: number): void => {
      letters.add(letter);
      firstWords.add(from);
      ends.add(to);
      offsets.add(offset);
    };
    const addChildren = (node: number): number => {
      const [from, to, offset] = [firstWords.at(node), ends.at(node), offsets.at(node)];
      firstChildren.add(letters.length);
      // Words in a script without spaces are found by their grams.
      const isLeaf = to - from < 2 || (offset <= 3 && isUnspaced(String.fromCodePoint(letters.at(node))));
      let next = 0;
      const start = from < to && texts.lengthAt(from) === offset ? from + 1 : from;
      for (let first = start, end = first; first < (isLeaf ? Math.min(from + 1, to) : to); first = end) {
        const letter = texts.codePointAt(first, offset);
        while (end < to && texts.codePointAt(end, offset) === letter) end++;
        if (!isLeaf) add(letter, first, end, offset + widthOf(letter));
        next |= bitOf(letter);
      }
      nextLetters.add(next);
      return to - from;
    };
    add(0, 0, texts.count, 0);
    for (let node = 0; node < letters.length; ) {
      if (node > 0) yield;
      for (let done = 0; done < WORDS_PER_STEP && node < letters.length; node++) done += addChildren(node);
    }
    firstChildren.add(letters.length);
    return new LetterTree(
      texts,
      letters.build(),
      firstWords.build(),
      firstChildren.build(),
      nextLetters.build(),
    );
  }

  /** The branch of the words that begin with one letter. */
  branchOf(letter: string): Branch | undefined {
    const begun = this.follow(this.root, letter, 0);
    const node = Math.max(this.letters.subarray(0, this.firstChildren[1]).indexOf(letter.charCodeAt(0)), 0);
    return begun && { node, to: begun.to, offset: 1 };
  }

  /**
   * The words of a branch that go on with `text` from `start`. On the way, `onHead` is given each
   * word that ends sooner than the text, and where in the text it ends.
   */
  follow(
    branch: Branch,
    text: string,
    start: number,
    onHead?: (word: number, end: number) => void,
  ): Begun | undefined {
    const { texts, letters, firstWords, firstChildren } = this;
    let { node, to } = branch;
    if (to === 0) return undefined;
    for (let at = start; ; ) {
      const from = firstWords[node] as number;
      const end = firstChildren[node + 1] as number;
      let child = firstChildren[node] as number;
      if (child === end) {
        const shift = branch.offset - start;
        while (at < text.length && texts.codeAt(from, at + shift) === text.charCodeAt(at)) at++;
        const isWhole = texts.lengthAt(from) === at + shift;
        if (at === text.length) return { from, to, isWhole };
        if (isWhole) onHead?.(from, at);
        return undefined;
      }
      const isWhole = (firstWords[child] as number) > from;
      if (at === text.length) return { from, to, isWhole };
      if (isWhole) onHead?.(from, at);
      const letter = text.codePointAt(at) as number;
      if (((this.nextLetters[node] as number) & bitOf(letter)) === 0) return undefined;
      while (child < end && letters[child] !== letter) child++;
      if (child === end) return undefined;
      if (child + 1 < end) to = firstWords[child + 1] as number;
      node = child;
      at += widthOf(letter);
    }
  }
}
