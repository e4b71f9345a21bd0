import { LONGEST_WORD, SPACED, UNSPACED } from './characters.js';

/** Words that are joined or split count only as whole words, unless they have more letters than this. */
export const SHORT_WORD = 5;

const WORD = new RegExp(`[${SPACED}]+|[${UNSPACED}]+`, 'gu');
const ASCII_WORD = /[a-z\d]+/g;
const NOT_ASCII = /[^\0-~]/;
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`, 'u');

/** The runs of letters, digits and marks in folded text. A run also ends where a script with spaces meets one without. */
export function wordsOf(folded: string): string[] {
  return folded.match(NOT_ASCII.test(folded) ? WORD : ASCII_WORD) ?? [];
}

/** The part of a typed word that counts. */
export function cutWord(word: string): string {
  return word.length > LONGEST_WORD ? [...word].slice(0, LONGEST_WORD).join('') : word;
}

/** Whether a word is in a script without spaces, where it is a whole phrase and may be matched in its middle. */
export function isUnspaced(word: string): boolean {
  return word.charCodeAt(0) > 0xff && UNSPACED_START.test(word);
}

export function isNumber(word: string): boolean {
  return /^\d+$/.test(word);
}

/** Its UTF-8, one byte to a character. Such strings are compact, and compare by code point. */
export function bytesOf(text: string): string {
  return NOT_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text;
}

export function textOf(bytes: string): string {
  return NOT_ASCII.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}
