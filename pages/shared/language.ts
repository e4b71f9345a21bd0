import { en, type Words } from './words/en.js';

export interface Language {
  /** Of the words, and so of the names of days and countries. */
  tag: string;
  words: Words;
  /** How numbers and times are written. A reader whose language has no table still gets their own. */
  formats: string | undefined;
}

/** The console keeps to this. The locator sets its own before it renders. */
export let { tag: languageTag, words, formats }: Language = { tag: 'en', words: en, formats: undefined };

export function speak(language: Language): void {
  ({ tag: languageTag, words, formats } = language);
}
