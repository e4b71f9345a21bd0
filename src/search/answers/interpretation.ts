import { CONNECTORS, HERE } from '../../places/vocabulary.js';
import { namedPlace } from '../places/named-place.js';
import { kmBetween, type Match, type Place } from '../places/place.js';
import { IN_REACH, OUT_OF_REACH, reachOf } from '../places/reach.js';
import { BEGINS_NAME, IN_NAME, IS_NAME, NO_NAME, type ShownShops } from '../places/shown-shops.js';
import { isStreet, type Where, whereOf } from '../places/where.js';
import type { Origin } from '../sphere.js';
import type { Steps } from '../steps.js';
import { fold } from '../text/fold.js';
import type { PlaceText } from './places.js';

/** As logarithms of the population: a city that people far away have heard of, and a town that people nearby have. */
const [CITY, LARGE_TOWN, TOWN] = [5.4, 5, 4.2];
const NEAR_VISITOR_KM = 150;
const MAX_CONNECTORS = 3;
const MAX_HAN_NAME = 6;
const MAX_LEADING_WORDS = 3;

const CONNECTOR = new RegExp(`(?:^|[\\s,]+)(?:${CONNECTORS.join('|')})\\s+`, 'gi');
const AROUND_HERE = new RegExp(`(?:${CONNECTOR.source}(?:${HERE.join('|')})|(?:^|\\s+)nearby)$`, 'i');
/** "In", a country and a province, which may come before a town in Chinese. */
const BEFORE_HAN_TOWN = /^在?(?:中[国國])?(?:\p{Script=Han}{2,3}省)?(?=\p{Script=Han}{2})/u;
/** "Near" and "of", which may come after it. */
const AFTER_HAN_TOWN = /^[\s,，]*(?:附近|周[边邊])?的?\s*/;
const HAN_STREET = /[路街道巷弄].*\d|\d+\s*[号號]/;

export interface Interpretation {
  query: string | null;
  place: Place | null;
  /** Set if a geocoder may know better. */
  inexact?: {
    /** What to ask it. */
    text: string;
    /** The query if it does. */
    query: string | null;
    /** The town or land that the text names, in which its answer must lie. */
    within: Place | undefined;
  };
}

/** Splits a finished text into what and where. */
export function interpretationOf(shops: ShownShops, { text, origin }: PlaceText): Steps<Interpretation> {
  return new Interpreter(shops, origin).read(text.replace(/\s+/g, ' ').replaceAll('，', ','));
}

class Interpreter {
  constructor(
    private readonly shops: ShownShops,
    private readonly origin: Origin | undefined,
  ) {}

  *read(text: string): Steps<Interpretation> {
    const { shops, origin } = this;
    if (!fold(text)) return { query: null, place: null };
    const asQuery = { query: text, place: null };
    const share = yield* shops.shareOfName(text);
    if (AROUND_HERE.test(text) && share !== IS_NAME)
      return { query: text.replace(AROUND_HERE, '') || null, place: null };

    const where = yield* whereOf(shops, text, origin);
    if (where.head === '' && (where.place || share === NO_NAME)) {
      const isMeant = where.named
        ? this.isMeant(text, where.named, share, where.isMarked)
        : share < BEGINS_NAME;
      return isMeant ? at(where, text, where.place ? null : text, null) : asQuery;
    }
    if (share !== NO_NAME) return asQuery;

    const reading =
      (yield* this.byConnector(text)) ??
      (yield* this.byLastWords(text, where)) ??
      (yield* this.byHanTown(text));
    if (reading) return reading;
    const isAddress = isStreet(text, false);
    if (!isAddress && (yield* shops.hasMatch(text))) return asQuery;
    const leading = isAddress ? undefined : yield* this.byFirstWords(text);
    if (leading) return leading;
    const [what = '', named = text] = splitsAtConnectors(text).at(-1) ?? [];
    const mayBePlace = isAddress || named !== text || !(yield* shops.hasMatchWithTypos(text));
    return mayBePlace
      ? { ...asQuery, inexact: { text: named, query: what || null, within: undefined } }
      : asQuery;
  }

  /** "cafes in Leeds" */
  private *byConnector(text: string): Steps<Interpretation | undefined> {
    for (const [what, named] of splitsAtConnectors(text)) {
      const where = yield* whereOf(this.shops, named, this.origin);
      if (!where.place) continue;
      if (where.head === '' || isStreet(where.head, where.isMarked)) return at(where, named, what || null);
      // Such as "downtown Portland" or "the Pearl District, Portland".
      if (this.isCredible(where)) return at(where, named, what || null);
    }
    return undefined;
  }

  /** "12 High Street, Leeds" or "cafes Leeds" */
  private *byLastWords(text: string, where: Where): Steps<Interpretation | undefined> {
    const { head, place, isMarked } = where;
    if (!place) return undefined;
    const isAddress = isStreet(head, isMarked) && (isMarked || place.kind === 'TOWN');
    if (isAddress && (yield* this.shops.shareOfName(head)) < BEGINS_NAME) return at(where, text, null);
    if (!this.isCredible(where) || isStreet(text, false) !== isStreet(head, false)) return undefined;
    if (yield* this.shops.hasMatchWithTypos(head))
      return at({ ...where, head: '' }, text.slice(head.length + 1).trim(), head);
    // Words that find no shop may be a landmark or a part of the town.
    return { query: head, place, inexact: { text, query: null, within: where.named?.place } };
  }

  /** "Leeds cafes", which as a query finds nothing only if the town has no such shop. */
  private *byFirstWords(text: string): Steps<Interpretation | undefined> {
    for (const { index } of [...text.matchAll(/,? /g)].slice(0, MAX_LEADING_WORDS).reverse()) {
      const named = yield* namedPlace(this.shops, text.slice(0, index), this.origin);
      const query = text.slice(index + 1).trim();
      if (named && this.isWellKnown(named) && (yield* this.shops.hasMatch(query)))
        return { query, place: named.place };
    }
    return undefined;
  }

  /** "杭州的咖啡馆" or "浙江省杭州市文三路100号" */
  private *byHanTown(text: string): Steps<Interpretation | undefined> {
    const start = BEFORE_HAN_TOWN.exec(text)?.[0].length;
    if (start === undefined) return undefined;
    for (let end = Math.min(start + MAX_HAN_NAME, text.length); end >= start + 2; end--) {
      const named = yield* namedPlace(this.shops, text.slice(start, end), this.origin);
      if (!named || !this.isWellKnown(named)) continue;
      const { place } = named;
      const rest = text.slice(end).replace(AFTER_HAN_TOWN, '');
      if (!HAN_STREET.test(rest)) return { query: rest || null, place };
      return { query: null, place, inexact: { text, query: null, within: place } };
    }
    return undefined;
  }

  /** Whether a text that is the name of a place means that place. Most words are the name of some village. */
  private isMeant(text: string, named: Match, share: number, isMarked: boolean): boolean {
    const { place, size = 0 } = named;
    if (place.shopCount > 0 && place.kind === 'TOWN') return true;
    if (share === IS_NAME) return false;
    if (isMarked || this.isWellKnown(named)) return true;
    if (share === BEGINS_NAME || this.shops.isCategoryWord(text)) return false;
    return share !== IN_NAME || size >= LARGE_TOWN || this.reachOf(place) !== OUT_OF_REACH;
  }

  /** Whether last words that name a place are more than a coincidence. */
  private isCredible({ named, isMarked }: Where): boolean {
    return isMarked || (named !== undefined && this.isWellKnown(named));
  }

  private isWellKnown({ place, size = 0 }: Match): boolean {
    return place.shopCount > 0 || size >= CITY || (size >= TOWN && this.reachOf(place) === IN_REACH);
  }

  private reachOf(place: Place): number {
    if (this.origin && kmBetween(this.origin, place) < NEAR_VISITOR_KM) return IN_REACH;
    return reachOf(this.shops.parts)(place.latitude, place.longitude);
  }
}

/** The text before and after each. */
function splitsAtConnectors(text: string): [what: string, where: string][] {
  return [...text.matchAll(CONNECTOR)]
    .slice(-MAX_CONNECTORS)
    .map(({ index, 0: connector }) => [text.slice(0, index), text.slice(index + connector.length)]);
}

/** `named` is the text that `where` was read from. Its head, such as a street, is more than the bundled data can place. */
function at(
  where: Where,
  named: string,
  query: string | null,
  queryIfFound: string | null = query,
): Interpretation {
  const isExact = where.isExact && where.head === '';
  const inexact = { text: named, query: queryIfFound, within: where.named?.place };
  return { query, place: where.place ?? null, ...(!isExact && { inexact }) };
}
