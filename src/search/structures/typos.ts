import { firstWhere } from './lists.js';
import type { Texts } from './texts.js';

export type Extent = 'whole' | 'beginning';

/** Given some words that follow one another, and how many of their first letters are what was meant. */
export type OnNear = (from: number, to: number, length: number) => void;

/**
 * Finds the words of a sorted dictionary that are within `allowed` typos of `typed`, or that have a beginning
 * which is. A typo is a letter that is wrong, missing or extra, or a swap of two neighbours.
 *
 * Words with one beginning are one range, so the dictionary is walked as a tree of letters. Each letter adds a
 * row to the table of edit distances, and a branch ends when that row has nothing within reach.
 */
export function findNear(words: Texts, typed: string, allowed: number, extent: Extent, onNear: OnNear): void {
  const width = typed.length + 1;
  /** In row `depth` and column `n`, the typos between that many letters of the word and `n` of the typed. */
  const table: number[] = Array.from({ length: width }, (_, length) => length);
  const cell = (depth: number, length: number): number => table[depth * width + length] as number;

  /** Returns the row's lowest number. */
  const addRow = (depth: number, letter: number, letterBefore: number): number => {
    table[depth * width] = depth;
    let least = depth;
    for (let length = 1; length < width; length++) {
      const wanted = typed.charCodeAt(length - 1);
      let typos = Math.min(
        cell(depth - 1, length - 1) + (wanted === letter ? 0 : 1),
        cell(depth - 1, length) + 1,
        cell(depth, length - 1) + 1,
      );
      if (wanted === letterBefore && length > 1 && typed.charCodeAt(length - 2) === letter)
        typos = Math.min(typos, cell(depth - 2, length - 2) + 1);
      table[depth * width + length] = typos;
      if (typos < least) least = typos;
    }
    return least;
  };

  /** With no typo to spare, only a letter that was typed about here can follow. This is the first from `letter` on. */
  const nextTyped = (depth: number, letter: number): number => {
    let next = 0x10000;
    for (let at = Math.max(depth - allowed - 1, 0); at <= depth + allowed && at < typed.length; at++) {
      const code = typed.charCodeAt(at);
      if (code >= letter && code < next) next = code;
    }
    return next;
  };

  const walk = (from: number, to: number, depth: number, least: number, letterBefore: number): void => {
    const endsHere = words.lengthAt(from) === depth;
    const isNear = cell(depth, typed.length) <= allowed;
    if (isNear && extent === 'beginning') {
      onNear(from, to, depth);
      return;
    }
    if (isNear && endsHere) onNear(from, from + 1, depth);
    for (let first = endsHere ? from + 1 : from; first < to; ) {
      const letter = words.codeAt(first, depth);
      const wanted = least < allowed ? letter : nextTyped(depth, letter);
      const past = wanted === letter ? letter + 1 : wanted;
      const end = past > 0xffff ? to : firstWhere(first + 1, to, (word) => words.codeAt(word, depth) >= past);
      const lowest = wanted === letter ? addRow(depth + 1, letter, letterBefore) : allowed + 1;
      if (lowest <= allowed) walk(first, end, depth + 1, lowest, letter);
      first = end;
    }
  };
  if (words.count > 0) walk(0, words.count, 0, 0, -1);
}
