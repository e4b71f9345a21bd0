import { bitOf, type LetterTree, widthOf } from './letter-tree.js';

export interface NearWords {
  /** Given some words that follow one another, and how many of their first letters are what was meant. */
  onBeginning(from: number, to: number, length: number): void;
  /** Given each word that is at most one typo away as a whole. */
  onWhole(word: number): void;
}

/** No word that is typed has a letter below this, so words that begin with one are passed over. */
const FIRST_LETTER = 0x30;
/** What `TypoWalk.states` holds for each depth. */
const [NONE, ONE, TWO, SWAP_ONE, SWAP_TWO, STATE] = [0, 1, 2, 3, 4, 5];
/** The longest typed word, with two letters more and the one that ends a branch. */
const MAX_DEPTH = 28;

const states = new Int32Array((MAX_DEPTH + 1) * STATE);
const placesOfAscii = new Int32Array(128);

/**
 * Finds the words of a dictionary that have a beginning within `allowed` typos of `typed`, which is one or two.
 * A typo is a letter that is wrong, missing or extra, or a swap of two neighbours.
 */
export function findNear(tree: LetterTree, typed: string, allowed: number, near: NearWords): void {
  if (tree.texts.count > 0) new TypoWalk(tree, typed, near).walk(0, tree.texts.count, 0, 0, allowed, false);
}

/**
 * Goes down the tree with three sets of bits. Bit `n` says that the letters so far are the first `n` typed ones,
 * with no typo, at most one, or at most two. A branch ends when the set that counts is empty.
 */
class TypoWalk {
  private readonly typed: number[] = [];
  /** The bit of the whole typed word. */
  private readonly last: number;

  constructor(
    private readonly tree: LetterTree,
    typed: string,
    private readonly near: NearWords,
  ) {
    placesOfAscii.fill(0);
    for (const character of typed) {
      const letter = character.codePointAt(0) as number;
      const place = this.typed.push(letter);
      if (letter < 128) placesOfAscii[letter] = (placesOfAscii[letter] as number) | (1 << place);
    }
    this.last = 1 << this.typed.length;
    states.set([0b1, 0b11, 0b111, 0, 0]);
  }

  /** `node` is -1 past the tree's end, where one word is left. The letters so far take `offset` places in a string. */
  walk(node: number, to: number, state: number, offset: number, limit: number, isBegun: boolean): void {
    const { tree, near, last } = this;
    const { texts, letters, firstWords, firstChildren } = tree;
    const from = node < 0 ? to - 1 : (firstWords[node] as number);
    const first = node < 0 ? 0 : (firstChildren[node] as number);
    const end = node < 0 ? 0 : (firstChildren[node + 1] as number);
    const begins = !isBegun && ((states[state + limit] as number) & last) !== 0;
    if (begins) near.onBeginning(from, to, offset);
    const endsHere = first === end ? texts.lengthAt(from) === offset : (firstWords[first] as number) > from;
    if (endsHere && ((states[state + ONE] as number) & last) !== 0) near.onWhole(from);

    // Once words have begun, only the whole ones among them are still to be found.
    const allowed = begins ? 1 : limit;
    if (first === end) {
      if (endsHere) return;
      const letter = texts.codePointAt(from, offset);
      if (letter >= FIRST_LETTER && this.step(state, this.placesOf(letter), allowed))
        this.walk(-1, from + 1, state + STATE, offset + widthOf(letter), allowed, isBegun || begins);
      return;
    }
    const hasSpare = states[state + allowed - 1] !== 0;
    const useful = this.usefulAt(state, allowed);
    const next = state + STATE;
    for (let child = first; child < end; child++) {
      const letter = letters[child] as number;
      const places = this.placesOf(letter);
      if (hasSpare ? letter < FIRST_LETTER : (places & useful) === 0) continue;
      if (!this.step(state, places, allowed)) continue;
      if (states[next + allowed - 1] === 0 && ((states[next + allowed] as number) & last) === 0) {
        if ((this.lettersAt(this.usefulAt(next, allowed)) & (tree.nextLetters[child] as number)) === 0)
          continue;
      }
      const childTo = child + 1 < end ? (firstWords[child + 1] as number) : to;
      this.walk(child, childTo, next, offset + widthOf(letter), allowed, isBegun || begins);
    }
  }

  /** With no typo to spare, a letter must be one that was typed next, or end a swap. These are their places. */
  private usefulAt(state: number, allowed: number): number {
    const useful =
      ((states[state + allowed] as number) << 1) | ((states[state + TWO + allowed] as number) >> 1);
    return useful & (2 * this.last - 1);
  }

  /** The `bitOf` each letter that was typed in these places. */
  private lettersAt(places: number): number {
    let letters = 0;
    for (let rest = places; rest !== 0; rest &= rest - 1)
      letters |= bitOf(this.typed[30 - Math.clz32(rest & -rest)] as number);
    return letters;
  }

  /** Bit `n` is set if the `n`th typed letter is this one. */
  private placesOf(letter: number): number {
    if (letter < 128) return placesOfAscii[letter] as number;
    const { typed } = this;
    let places = 0;
    for (let at = 0; at < typed.length; at++) if (typed[at] === letter) places |= 2 << at;
    return places;
  }

  /** Fills the state after one more letter, and says whether anything is within reach from there. */
  private step(state: number, places: number, allowed: number): boolean {
    const all = 2 * this.last - 1;
    const none = states[state + NONE] as number;
    const one = states[state + ONE] as number;
    const two = states[state + TWO] as number;
    const nextNone = (none << 1) & places;
    // The letter is right, or it is extra, wrong, followed by a missing one, or the end of a swap.
    const nextOne =
      (((one << 1) & places) |
        none |
        ((none | nextNone) << 1) |
        ((states[state + SWAP_ONE] as number) & (places << 1))) &
      all;
    const nextTwo =
      (((two << 1) & places) |
        one |
        ((one | nextOne) << 1) |
        ((states[state + SWAP_TWO] as number) & (places << 1))) &
      all;
    const next = state + STATE;
    states[next + NONE] = nextNone;
    states[next + ONE] = nextOne;
    states[next + TWO] = nextTwo;
    states[next + SWAP_ONE] = (none << 2) & places;
    states[next + SWAP_TWO] = (one << 2) & places;
    return (allowed === 1 ? nextOne : nextTwo) !== 0;
  }
}
