import { z } from 'zod';
import { between } from '../../catalog/rules.js';
import { check, searchText } from '../../catalog/validation.js';
import { worldTowns } from '../../places/towns.js';
import { nearInput } from '../area.js';
import type { Part } from '../index/segment.js';
import { type NameSearch, nameSearchesFor } from '../places/name-search.js';
import { type Match, type Place, placeOfTown } from '../places/place.js';
import { isPostcode, nearestPostcode } from '../places/postcodes.js';
import { type PlaceField, shopPlacesOf } from '../places/shop-places.js';
import { shopPlacesIn, worldTownsOf } from '../places/world-places.js';
import { Origin, type Point } from '../sphere.js';
import type { Steps } from '../steps.js';

export const DEFAULT_PLACES = 5;
export const MAX_PLACES = 50;
/** Some bundled towns are left out, as they would look the same as a better one. */
const SPARE_TOWNS = 2;

export const placeCount = between(0, MAX_PLACES);
const originInput = z.nullish(nearInput).transform((near) => (near ? new Origin(near) : undefined));

/** What a visitor typed, and where they are if that is known. */
export interface PlaceText {
  text: string;
  origin: Origin | undefined;
}

export interface PlaceSearch extends PlaceText {
  first: number;
}

export function readPlaceText(text: string, name: string, near: Point | null | undefined): PlaceText {
  return { text: check(searchText, text, name).trim(), origin: check(originInput, near, 'near') };
}

export function planPlaceSearch(
  query: string,
  first: number | null | undefined,
  near?: Point | null,
): PlaceSearch {
  return {
    ...readPlaceText(query, 'query', near),
    first: check(placeCount, first ?? DEFAULT_PLACES, 'first'),
  };
}

/** Suggestions for text that is still being typed. */
export function* placesOf(parts: readonly Part[], { text, origin, first }: PlaceSearch): Steps<Place[]> {
  if (first === 0) return [];
  const matches = yield* bestPlaces(
    parts,
    ['city', 'postalCode'],
    nameSearchesFor(text, true),
    origin,
    first,
  );
  const nearest = matches.length === 0 && isPostcode(text) && (yield* nearestPostcode(parts, text, origin));
  return nearest ? [nearest.place] : matches.map(({ place }) => place);
}

/** The catalogue's places and the bundled towns, in one ranking. A town that has shops is given as they write it. */
export function* bestPlaces(
  parts: readonly Part[],
  fields: readonly PlaceField[],
  searches: readonly NameSearch[],
  origin: Origin | undefined,
  first: number,
): Steps<Match[]> {
  const withShops = yield* shopPlacesOf(parts, fields, searches, origin, first);
  const least = withShops[first - 1]?.score ?? Number.NEGATIVE_INFINITY;
  const matches = new Map<string, Match>(withShops.map((match) => [match.key, match]));
  for (const found of yield* worldTownsOf(parts, searches, origin, first + SPARE_TOWNS, least)) {
    const better = [...matches.values()].filter(({ score }) => score > found.score);
    // Under another name a town may have more shops than any found so far, which is worth a look if it was typed whole.
    if (better.length >= first && !found.isWhole) continue;
    const town = worldTowns().at(found.town);
    const own = yield* shopPlacesIn(parts, town, origin);
    for (const match of own) {
      const score = match.score + found.qualifierScore;
      if (score > (matches.get(match.key)?.score ?? Number.NEGATIVE_INFINITY))
        matches.set(match.key, { ...match, score, isQualified: found.isQualified });
    }
    const place = { ...placeOfTown(town), name: found.name };
    const label = [place.name, place.region, place.country].join();
    if (own.length === 0 && !matches.has(label))
      matches.set(label, { place, score: found.score, isQualified: found.isQualified, size: town.size });
  }
  return [...matches.values()].sort((a, b) => b.score - a.score).slice(0, first);
}
