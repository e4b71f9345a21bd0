import { POSTCODE } from '../../places/vocabulary.js';
import type { Part } from '../index/segment.js';
import { tagAt, tagsStartingWith } from '../index/tags.js';
import type { Origin } from '../sphere.js';
import type { Steps } from '../steps.js';
import { fold } from '../text/fold.js';
import { wholeName } from './name-search.js';
import type { Place } from './place.js';
import { distanceScore } from './scores.js';
import { shopPlacesOf, shownRowsOf, withoutPlusFour } from './shop-places.js';

/** So many of the catalogue's postcodes are tried on each side of a typed one. Other countries' may lie between. */
const NEIGHBOURS = 6;
/** Those of another shape, or with only hidden shops, are passed over up to this many. */
const MAX_PASSED = 2000;
/** A further shared character counts for as much as being ten times as close to the visitor. */
const PER_CHARACTER = 4;

export interface FoundPostcode {
  place: Place;
  /** Whether shops have the very postcode that was typed. */
  isExact: boolean;
}

export function isPostcode(text: string): boolean {
  return text.match(POSTCODE)?.[0] === text;
}

function compact(code: string): string {
  return fold(withoutPlusFour(code)).replaceAll(' ', '');
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Numbers must be as long, and letters must give the same area: "S1" is Sheffield, and "SW1" is London. */
function isOfSameSystem(a: string, b: string): boolean {
  const system = (code: string): string | undefined => /^[a-z]+/.exec(code)?.[0] ?? code.replace(/\d/g, '0');
  // A Dutch one is often typed without its letters.
  return system(a) === system(b) || (/^\d{4}$/.test(a) && /^\d{4}[a-z]{2}$/.test(b));
}

/** The catalogue's postcode that shares the longest beginning with this one, and is then the closest in number. */
export function* nearestPostcode(
  parts: readonly Part[],
  typed: string,
  origin: Origin | undefined,
  isAllowed: (place: Place) => boolean = () => true,
): Steps<FoundPostcode | undefined> {
  const code = compact(typed);
  const neighbours = new Set(parts.flatMap((part) => neighboursIn(part, code)));
  const matches = yield* shopPlacesOf(
    parts,
    ['postalCode'],
    [...neighbours].map(wholeName),
    undefined,
    8 * NEIGHBOURS,
  );
  const ranked = matches
    .filter(({ place }) => isAllowed(place))
    .map(({ place }) => {
      const other = compact(place.name);
      const nearness = origin ? distanceScore(origin.chordTo(place.latitude, place.longitude)) : 0;
      const radix = /^\d+$/.test(code + other) ? 10 : 36;
      const gap = Math.abs(
        Number.parseInt(other.slice(0, code.length), radix) - Number.parseInt(code, radix),
      );
      return { place, isExact: other === code, gap, shared: sharedLength(code, other), nearness };
    })
    .sort((a, b) => b.shared - a.shared || a.gap - b.gap);
  // Nearness chooses between countries that share a system, and not within one.
  const bestOfEach = ranked.filter(
    ({ place }, at) => ranked.findIndex((each) => each.place.country === place.country) === at,
  );
  const score = ({ shared, nearness }: (typeof ranked)[number]): number => PER_CHARACTER * shared + nearness;
  return bestOfEach.sort((a, b) => score(b) - score(a))[0];
}

function neighboursIn(part: Part, code: string): string[] {
  const { tags } = part.segment;
  const [from, to] = tagsStartingWith(tags, 'postalCode', code.charAt(0));
  const [start] = tagsStartingWith(tags, 'postalCode', code);
  return [1, -1].flatMap((step) => {
    const found = new Set<string>();
    let term = step > 0 ? start : start - 1;
    for (let passed = 0; term >= from && term < to && passed < MAX_PASSED; passed++, term += step) {
      const written = withoutPlusFour(tagAt(tags, term).written);
      if (isOfSameSystem(code, compact(written)) && shownRowsOf(part, term).length > 0) found.add(written);
      if (found.size === NEIGHBOURS) break;
    }
    return [...found];
  });
}
