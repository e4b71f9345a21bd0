import { chordToMeters } from '../sphere.js';

/*
 * Places are ranked by one score, in which a point is ten times as many shops. Without `near`, every place with
 * a shop is above every place without. With it, a town beside the visitor passes a namesake that has shops but is
 * some hundreds of kilometres away.
 */

const ONE_SHOP = 13;
/** Just under one shop. */
export const MOST_WITHOUT_SHOPS = ONE_SHOP - 0.01;
const PER_SIZE = 1.5;
const PER_REACH = 1.5;
const PER_TENFOLD_DISTANCE = 4;
/** Places that are closer than this are equally near. */
const NEARBY_METERS = 10_000;

/** For a name that was typed to its end, among names that are only begun. */
export const WHOLE_NAME = 1.5;
export const BY_ALIAS = -1.5;
/** "Springfield, MI" is in Michigan, however large the one in Missouri. */
export const QUALIFIER_ONLY_BEGUN = -20;

export function shopsScore(shopCount: number): number {
  return ONE_SHOP + Math.log10(shopCount);
}

/** `bonus` is for how the name was typed. Sizes still count above the limit, though barely. */
export function sizeScore(size: number, reach: number, bonus: number = 0): number {
  return Math.min(PER_SIZE * size + PER_REACH * reach + bonus, MOST_WITHOUT_SHOPS - (10 - size) / 1000);
}

export function distanceScore(chord: number): number {
  return -PER_TENFOLD_DISTANCE * Math.log10(Math.max(chordToMeters(chord) / NEARBY_METERS, 1));
}
