import { readFileSync } from 'node:fs';

/** The words of each line of a file in data/words. */
function linesOf(name: string): string[][] {
  return readFileSync(new URL(`../../../data/words/${name}.txt`, import.meta.url), 'utf8')
    .split('\n')
    .filter((line) => line.trim() !== '' && !line.startsWith('#'))
    .map((line) => line.trim().split(/\s+/));
}

/** While a word is being typed, so many letters tell which one it will be. */
const TELLING_LETTERS = 4;
const SHORTEST_STEM = 3;

/** Words that stand for one another. A word of two lines does not make their other words equal. */
class Synonyms {
  private readonly ofWord = new Map<string, string[]>();
  private readonly ofBeginning = new Map<string, string[]>();

  constructor(lines: string[][]) {
    const add = (to: Map<string, string[]>, key: string, words: string[]): unknown =>
      to.set(key, [...new Set([...(to.get(key) ?? []), ...words])]);
    for (const line of lines) {
      for (const word of line) {
        const others = line.filter((other) => other !== word);
        add(this.ofWord, word, others);
        for (let length = TELLING_LETTERS; length <= word.length; length++)
          add(this.ofBeginning, word.slice(0, length), others);
      }
    }
  }

  of(word: string, mayGoOn: boolean): readonly string[] {
    return (mayGoOn && word.length >= TELLING_LETTERS ? this.ofBeginning : this.ofWord).get(word) ?? [];
  }
}

/** Pairs of endings, each of which may replace the other. */
class Endings {
  private readonly byLastLetter = new Map<string, [string, string][]>();

  /** A singular begins most of its plurals, and needs no help to find those. */
  constructor(lines: string[][], isPlural: boolean) {
    for (const [long = '', short = ''] of lines) {
      this.add(long, short);
      if (!isPlural || !long.startsWith(short)) this.add(short, long);
    }
  }

  swapped(word: string): string[] {
    const words: string[] = [];
    for (const [ending, other] of this.byLastLetter.get(word.slice(-1)) ?? []) {
      if (!word.endsWith(ending)) continue;
      const swapped = word.slice(0, -ending.length) + other;
      if (Math.min(word.length, swapped.length) >= SHORTEST_STEM && word !== ending) words.push(swapped);
    }
    return words;
  }

  private add(ending: string, other: string): void {
    const letter = ending.slice(-1);
    this.byLastLetter.set(letter, [...(this.byLastLetter.get(letter) ?? []), [ending, other]]);
  }
}

export const SYNONYMS = new Synonyms(linesOf('anywhere'));
export const NAME_SYNONYMS = new Synonyms(linesOf('names'));
export const PLURALS = new Endings(linesOf('plurals'), true);
export const NOT_PLURALS = new Set(linesOf('not-plurals').flat());
export const STREET_ENDINGS = new Endings(linesOf('street-endings'), false);
export const MINOR_WORDS = new Set(linesOf('minor').flat());
export const SIMPLIFIED = new Map(
  linesOf('chinese').flatMap(([simplified, ...forms]) => forms.map((form) => [form, simplified as string])),
);
