import { hash } from 'node:crypto';
import type { TermRange, Terms } from '../structures/terms.js';

/*
 * A tag is a value that a filter asks for whole, such as a category or a city. As a term it is a letter for its
 * field, the value, a NUL, and how the value was written if that differs. So all spellings of a value are one range.
 */

const LETTERS = {
  category: 'k',
  city: 'c',
  region: 'r',
  country: 'n',
  postalCode: 'p',
  source: 's',
  attribute: 'a',
};

export type TagField = keyof typeof LETTERS;

const FIELDS = new Map(Object.entries(LETTERS).map(([field, letter]) => [letter, field as TagField]));

export interface Tag {
  field: TagField;
  value: string;
  written: string;
}

export function termOfTag(field: TagField, value: string, written: string = value): string {
  return `${LETTERS[field]}${value}\0${written === value ? '' : written}`;
}

export function tagAt(tags: Terms, term: number): Tag {
  const text = tags.texts.at(term);
  const end = text.indexOf('\0');
  const value = text.slice(1, end);
  return {
    field: FIELDS.get(text.charAt(0)) as TagField,
    value,
    written: end + 1 < text.length ? text.slice(end + 1) : value,
  };
}

export function tagsEqualTo(tags: Terms, field: TagField, value: string): TermRange {
  return tags.startingWith(termOfTag(field, value));
}

export function tagsStartingWith(tags: Terms, field: TagField, prefix: string): TermRange {
  return tags.startingWith(LETTERS[field] + prefix);
}

/** Equal for equal JSON, whatever the order of its keys. A long one is hashed, to take little memory. */
export function attributeValue(key: string, value: unknown): string {
  const json = JSON.stringify([key, value], (_key, part: unknown) =>
    typeof part === 'object' && part !== null && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
  return json.length <= 32 ? json : hash('sha256', json, 'base64').slice(0, 22);
}
