import { extentOf } from '../../places/extents.js';
import {
  type Country,
  countryNamed,
  isCodeOf,
  landOf,
  type Region,
  regionsNamed,
} from '../../places/lands.js';
import { nameWords } from '../../places/names.js';
import { fitOf, WHOLE } from '../../places/qualifiers.js';
import { bestPlaces } from '../answers/places.js';
import type { Origin } from '../sphere.js';
import type { Steps } from '../steps.js';
import { nameSearchesFor } from './name-search.js';
import { isWithin, type Match, type Place } from './place.js';
import { reachOf } from './reach.js';
import { distanceScore, shopsScore, sizeScore } from './scores.js';
import type { ShownShops } from './shown-shops.js';

/** A region that is named after a town of this size, as Berlin and Quebec are, is taken for the town. */
const LEAST_SIZE_OF_CAPITAL = 4.3;
/** Elsewhere few people know the regions' codes. */
const WRITE_REGION_CODES = new Set(['US', 'CA', 'AU', 'BR']);

/** The town, region or country that the whole of a finished text names. */
export function* namedPlace(
  shops: ShownShops,
  text: string,
  origin: Origin | undefined,
): Steps<Match | undefined> {
  const [town] = yield* bestPlaces(shops.parts, ['city'], nameSearchesFor(text, false), origin, 1);
  let best = town;
  for (const [land, name] of landsNamed(text)) {
    const isLarge = town && (town.size ?? LEAST_SIZE_OF_CAPITAL) >= LEAST_SIZE_OF_CAPITAL;
    if (isLarge && Object.values(landOf(town.place)).includes(land)) continue;
    const match = yield* matchOfLand(shops, land, origin);
    if (!match || (isCodeOf(land, name) && !mayBeCode(land, name, match.place))) continue;
    if (!best || match.score > best.score) best = { ...match, isQualified: name !== text };
  }
  return best;
}

/** "OR" is Oregon, but "or", "in" and "can" are words. */
function mayBeCode(land: Country | Region, typed: string, { shopCount }: Place): boolean {
  const isUsual = !('country' in land) || WRITE_REGION_CODES.has(land.country.code);
  return isUsual && (/^(?:usa?|[A-Z.]+)$/.test(typed) || (shopCount > 0 && 'country' in land));
}

/** Each with the part of the text that names it. A region may be followed by its country. */
function landsNamed(text: string): [Country | Region, string][] {
  const country = countryNamed(text);
  const lands: [Country | Region, string][] = country ? [[country, text]] : [];
  for (const { index } of [...text.matchAll(/[\s,]+|$/g)].slice(0, 5)) {
    const [name, qualifier] = [text.slice(0, index), nameWords(text.slice(index))];
    for (const region of regionsNamed(name))
      if (fitOf(qualifier, [region.country]) === WHOLE) lands.push([region, name]);
  }
  return lands;
}

function* matchOfLand(
  shops: ShownShops,
  land: Country | Region,
  origin: Origin | undefined,
): Steps<Match | undefined> {
  const extent = extentOf(land);
  if (!extent) return undefined;
  const { size, ...where } = extent;
  const place: Place =
    'country' in land
      ? { kind: 'REGION', name: land.name, region: null, country: land.country.name, shopCount: 0, ...where }
      : { kind: 'COUNTRY', name: land.name, region: null, country: null, shopCount: 0, ...where };
  place.shopCount = yield* shops.countIn(land);
  const own =
    place.shopCount > 0
      ? shopsScore(place.shopCount)
      : sizeScore(size, reachOf(shops.parts)(where.latitude, where.longitude));
  const chord =
    !origin || isWithin(origin, where.bounds) ? 0 : origin.chordTo(where.latitude, where.longitude);
  return { place, score: own + distanceScore(chord), isQualified: false, size };
}
