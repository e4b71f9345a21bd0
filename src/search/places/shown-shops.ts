import { type Country, type Region, regionsNamed, UK_NATIONS } from '../../places/lands.js';
import { countOf, facetOf, type ValueCount } from '../answers/counts.js';
import type { Bounds } from '../area.js';
import { conditionsOf, FILTERS, readFilter } from '../filters.js';
import type { CategoryNames } from '../index/category-names.js';
import type { Part } from '../index/segment.js';
import { Selection } from '../matching/selection.js';
import type { Steps } from '../steps.js';
import { firstRow } from '../structures/masks.js';
import { fold } from '../text/fold.js';
import type { Query } from '../text/query.js';
import { bytesOf } from '../text/words.js';
import { NOT_CLOSED_FOR_GOOD } from './place.js';

/** How much of some shop's name a text is: none, some whole words, its first words, or all. */
export const [NO_NAME, IN_NAME, BEGINS_NAME, IS_NAME] = [0, 1, 2, 3] as const;

/** A `ShopFilter`, as a client would give it. */
type GivenFilter = Record<string, unknown>;

/** What the shown shops have to say about a text, in the index as it was at one moment. */
export class ShownShops {
  constructor(
    readonly parts: readonly Part[],
    private readonly categories: CategoryNames,
  ) {}

  isCategoryWord(text: string): boolean {
    return this.categories.hasWord(fold(text));
  }

  count(filter: GivenFilter): Steps<number> {
    return countOf(this.select(filter));
  }

  /** Those with the most shops first. */
  citiesIn(bounds: Bounds): Steps<ValueCount[]> {
    return facetOf(this.select({ bounds }), 'cities');
  }

  *hasMatch(query: string): Steps<boolean> {
    return isQuery(query) && (yield* this.count({ query })) > 0;
  }

  *hasMatchWithTypos(query: string): Steps<boolean> {
    if (!isQuery(query)) return false;
    const exact = this.select({ query });
    return (yield* exact.hasMatch()) || (yield* exact.reading(exact.query as Query, true).hasMatch());
  }

  /** A region's name may be another country's too, and then its shops must name their country. */
  *countIn(land: Country | Region): Steps<number> {
    if (!('country' in land)) return yield* this.count({ country: land.code });
    const region = land.name;
    const inCountry = yield* this.count({ region, country: land.country.code });
    const asCountry = UK_NATIONS.includes(region) ? yield* this.count({ country: region }) : 0;
    if (inCountry + asCountry > 0) return inCountry + asCountry;
    return regionsNamed(region).length > 1 ? 0 : yield* this.count({ region });
  }

  *shareOfName(text: string): Steps<number> {
    const phrase = bytesOf(fold(text));
    const [begun, later] = [`${phrase} `, ` ${phrase}`];
    // A script without spaces has no whole words.
    const isUnspaced = /\p{Script=Han}/u.test(text);
    let share: number = NO_NAME;
    if (!phrase) return share;
    yield* this.select({ text }).each((matches) =>
      matches.eachMatch((leaf, bits) => {
        const { names } = matches.segment;
        for (let rest = bits; rest !== 0 && share < IS_NAME; rest &= rest - 1) {
          const row = firstRow(leaf, rest);
          if (names.is(row, phrase)) share = IS_NAME;
          else if (names.startsWith(row, isUnspaced ? phrase : begun)) share = BEGINS_NAME;
          else if (share === NO_NAME && (isUnspaced || names.contains(row, later))) share = IN_NAME;
        }
      }),
    );
    return share;
  }

  private select(filter: GivenFilter): Selection {
    return new Selection(
      this.parts,
      conditionsOf(readFilter({ ...filter, status: NOT_CLOSED_FOR_GOOD })),
      this.categories,
    );
  }
}

function isQuery(text: string): boolean {
  return FILTERS.query.input.safeParse(text).data !== undefined;
}
