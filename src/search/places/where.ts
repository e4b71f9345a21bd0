import { nameWords } from '../../places/names.js';
import { POSTCODE, STREET_ENDING, STREET_WORDS, TELLING_POSTCODES } from '../../places/vocabulary.js';
import { Origin } from '../sphere.js';
import type { Steps } from '../steps.js';
import { namedPlace } from './named-place.js';
import { kmBetween, landOfPlace, type Match, type Place } from './place.js';
import { nearestPostcode } from './postcodes.js';
import type { ShownShops } from './shown-shops.js';

/** A town with its region and country is looked for in so many last words. */
const MAX_TAIL_WORDS = 9;
/** A postcode that lies further from the town beside it is another country's, or a house number. */
const POSTCODE_TO_TOWN_KM = 50;

/** The place at the end of a text. */
export interface Where {
  /** The text before it. */
  head: string;
  place: Place | undefined;
  /** The town or land that the text named. */
  named: Match | undefined;
  /** Whether a comma, a postcode or a qualifier sets it apart, so that it is no ordinary word. */
  isMarked: boolean;
  /** False if a postcode was typed that no shop has. */
  isExact: boolean;
}

const trimmed = (text: string): string => text.replace(/^[\s,]+|[\s,]+$/g, '');
const isStreetWord = (word: string): boolean => STREET_WORDS.has(word) || STREET_ENDING.test(word);

/** Whether the text is a street with or without a house number. `isMarked` says that a town or postcode follows. */
export function isStreet(text: string, isMarked: boolean): boolean {
  const words = nameWords(text);
  if (!words.some((word) => /^\d/.test(word)))
    return isMarked && [words[0], words.at(-1)].some((word) => word && word !== 'st' && isStreetWord(word));
  const hasHouseNumber = /^\d+[a-z]?[\s,-]|[\s,]\d+(?:[-/]\d+)? ?[a-z]?$/i.test(text);
  return (
    (words.length > 1 && words.some(isStreetWord)) || (isMarked && (hasHouseNumber || text.includes(',')))
  );
}

export function* whereOf(shops: ShownShops, text: string, origin: Origin | undefined): Steps<Where> {
  const found = [...text.matchAll(POSTCODE)].at(-1);
  if (found) {
    const [before, after] = [text.slice(0, found.index), text.slice(found.index + found[0].length)].map(
      trimmed,
    ) as [string, string];
    const where = yield* withPostcode(shops, before, found[0], after.replace(/^\.\s*/, ''), origin);
    if (where) return where;
  }
  const { head, named, isMarked } = yield* tailOf(shops, text, origin);
  return { head, place: named?.place, named, isMarked, isExact: true };
}

/** Undefined if words follow that name no place, since then it is a house number or part of a name. */
function* withPostcode(
  shops: ShownShops,
  before: string,
  code: string,
  after: string,
  origin: Origin | undefined,
): Steps<Where | undefined> {
  const guess = yield* nearestPostcode(shops.parts, code, origin);
  const rest = trimmed(`${before}, ${after}`);
  const country = TELLING_POSTCODES.find(([shape]) => shape.test(code))?.[1];
  const inCountry = country && rest ? yield* tailOf(shops, `${rest}, ${country}`, origin) : undefined;
  const { head, named } =
    inCountry?.named?.place.kind === 'TOWN'
      ? inCountry
      : yield* tailOf(shops, rest, guess ? new Origin(guess.place) : origin);
  if (after && head.length > before.length) return undefined;

  const isTown = named?.place.kind === 'TOWN';
  const land = named && landOfPlace(named.place);
  const fits = (place: Place): boolean => {
    if (isTown) return kmBetween(place, named.place) < POSTCODE_TO_TOWN_KM;
    const { country } = landOfPlace(place);
    return !country || country === land?.country;
  };
  const nearest = named ? yield* nearestPostcode(shops.parts, code, origin, fits) : guess;
  const isInRegion = !land?.region || (nearest && landOfPlace(nearest.place).region === land.region);
  const isBetter = nearest && (nearest.isExact || (!isTown && isInRegion));
  const isExact = nearest?.isExact ?? false;
  return { head, place: isBetter ? nearest.place : named?.place, named, isMarked: true, isExact };
}

interface Tail {
  head: string;
  named: Match | undefined;
  isMarked: boolean;
}

/** The longest run of last words that names a place. */
function* tailOf(shops: ShownShops, text: string, origin: Origin | undefined): Steps<Tail> {
  let tail: Tail = { head: text, named: undefined, isMarked: false };
  for (const { index } of [...text.matchAll(/[^\s,]+/g)].slice(-MAX_TAIL_WORDS)) {
    const named = yield* namedPlace(shops, text.slice(index), origin);
    const before = text.slice(0, index);
    yield;
    if (!named) continue;
    tail = { head: trimmed(before), named, isMarked: named.isQualified || /,\s*$/.test(before) };
    break;
  }
  if (tail.named?.place.kind === 'TOWN') return tail;

  // An address may have a county or a province that the data lacks, between its town and its country.
  const [street = '', ...parts] = tail.head.split(',').map(trimmed);
  if (!isStreet(street, true)) return tail;
  const land = text.slice(tail.head.length);
  for (const part of parts.slice(0, MAX_TAIL_WORDS)) {
    const named = yield* namedPlace(shops, part.replace(/ \(?[A-Z]{2}\)?$/, '') + land, origin);
    if (named?.place.kind === 'TOWN') return { head: street, named, isMarked: true };
  }
  return tail;
}
