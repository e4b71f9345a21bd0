import type { Language } from '../shared/language.js';
import { de } from '../shared/words/de.js';
import { en } from '../shared/words/en.js';
import { es } from '../shared/words/es.js';
import { fr } from '../shared/words/fr.js';
import { zh } from '../shared/words/zh.js';

export const TABLES = new Map(Object.entries({ en, de, es, fr, zh }));

function localeOf(tag: string): Intl.Locale[] {
  try {
    // Some Linux systems give a tag such as en-US@posix.
    return [new Intl.Locale(tag.replace(/@.*/, '').replace('_', '-'))];
  } catch {
    return [];
  }
}

/** The language that the address asks for, or else the first of the browser's that has a table. */
export function chooseLanguage(asked: string, ofBrowser: readonly string[]): Language {
  const preferred = ofBrowser.flatMap(localeOf);
  const wanted = localeOf(asked).find(({ language }) => TABLES.has(language));
  // A bare `en` should not give a British reader an American clock.
  const locales = wanted
    ? [preferred.find(({ language }) => language === wanted.baseName) ?? wanted]
    : preferred;
  const spoken = locales.find(({ language }) => TABLES.has(language));
  return {
    // The Chinese table is in simplified characters.
    tag: spoken?.language === 'zh' ? 'zh-Hans' : (spoken?.baseName ?? 'en'),
    words: TABLES.get(spoken?.language ?? '') ?? en,
    formats: locales[0]?.baseName,
  };
}
