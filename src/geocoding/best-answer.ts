import type { Interpretation } from '../search/answers/interpretation.js';
import { kmBetween, landOfPlace, type Place } from '../search/places/place.js';
import type { Point } from '../search/sphere.js';
import { isInLand, isInTown } from './trust.js';

/** Of several answers, one that is this close to the bundled data's guess, or else to the visitor, is preferred. */
const CLOSE_KM = 300;
/** The size of a named town is not known here, so it counts as a city. */
const CITY_SIZE = 6;

/** The geocoder's answer that fits what else the text says, if one does. */
export function bestAnswer(
  answers: Place[],
  { place: guess, inexact }: Interpretation,
  visitor: Point | undefined,
): Place | undefined {
  const named = inexact?.within;
  const { region, country } = named ? landOfPlace(named) : { region: undefined, country: undefined };
  const land = region ?? country;
  const fitting = answers.filter((answer) => {
    // A geocoder that does not know a street may answer with its country.
    if (guess && (answer.kind === 'REGION' || answer.kind === 'COUNTRY')) return false;
    if (named?.kind === 'TOWN') return isInTown(answer, { ...named, size: CITY_SIZE });
    return !land || isInLand(answer, land);
  });
  const anchor = guess ?? visitor;
  return fitting.find((answer) => anchor && kmBetween(anchor, answer) < CLOSE_KM) ?? fitting[0];
}
