import { fold } from './fold.js';
import { SIMPLIFIED } from './word-lists.js';
import { wordsOf } from './words.js';

const SPELLED_OUT: Record<string, string> = { ä: 'ae', ö: 'oe', ü: 'ue', ø: 'oe', å: 'aa' };
const HAS_SPELLED_OUT = /[äöüøå]/gi;
const MAY_DIFFER = /[äöüøå\u1100-\uffff]|\u0308|\u030a/i;
const HAN = /\p{Script=Han}/gu;
const HANGUL = /[\u1100-\u11ff\uac00-\ud7a3]+/g;

/** The keys of each Korean vowel and each final consonant, in Unicode's order. A final is typed as an initial is. */
const VOWEL_KEYS = 'ㅏ ㅐ ㅑ ㅒ ㅓ ㅔ ㅕ ㅖ ㅗ ㅗㅏ ㅗㅐ ㅗㅣ ㅛ ㅜ ㅜㅓ ㅜㅔ ㅜㅣ ㅠ ㅡ ㅡㅣ ㅣ';
const FINAL_KEYS =
  'ㄱ ㄲ ㄱㅅ ㄴ ㄴㅈ ㄴㅎ ㄷ ㄹ ㄹㄱ ㄹㅁ ㄹㅂ ㄹㅅ ㄹㅌ ㄹㅍ ㄹㅎ ㅁ ㅂ ㅂㅅ ㅅ ㅆ ㅇ ㅈ ㅊ ㅋ ㅌ ㅍ ㅎ';
const keysFrom = (first: number, list: string): [string, string][] =>
  list.split(' ').map((keys, place) => [String.fromCharCode(first + place), keys.normalize('NFKD')]);
const KEYS = new Map([...keysFrom(0x1161, VOWEL_KEYS), ...keysFrom(0x11a8, FINAL_KEYS)]);

/**
 * The words of a text in their keyed form, which people type in place of what is written: "ue" for ü, simplified
 * Chinese, and Korean key by key, so that a syllable which is still being typed begins the finished one.
 * They stand in the places of the folded words. Undefined if none can differ from those.
 */
export function keyedWordsOf(text: string): string[] | undefined {
  if (!MAY_DIFFER.test(text)) return undefined;
  const spelledOut = text
    .normalize('NFC')
    .replace(HAS_SPELLED_OUT, (letter) => SPELLED_OUT[letter.toLowerCase()] as string);
  return wordsOf(fold(spelledOut)).map((word) =>
    word
      .replace(HAN, (character) => SIMPLIFIED.get(character) ?? character)
      .replace(HANGUL, (run) => Array.from(run.normalize('NFD'), (jamo) => KEYS.get(jamo) ?? jamo).join('')),
  );
}
