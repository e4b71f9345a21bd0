import { shopFields } from '../../catalog/validation.js';
import { inBatches, type Steps } from '../steps.js';
import { ListsBuilder, NumbersBuilder, placesIn, reordered } from '../structures/lists.js';
import { leavesFor, maskOf } from '../structures/masks.js';
import { NamesBuilder } from '../structures/names.js';
import { Numbering } from '../structures/numbering.js';
import { OpeningTimesBuilder } from '../structures/opening-times.js';
import { Positions } from '../structures/positions.js';
import { Ranking, rankNumbers } from '../structures/ranking.js';
import { Statuses } from '../structures/statuses.js';
import { TermsBuilder } from '../structures/terms.js';
import { WordsBuilder } from '../structures/words.js';
import { fold } from '../text/fold.js';
import { formsOf } from '../text/names.js';
import { isUnspaced } from '../text/words.js';
import { valuesOfTown } from './land-values.js';
import type { Segment } from './segment.js';
import { type ShopPage, townOf } from './shop-reader.js';
import { attributeValue, type TagLists, termOfTag } from './tags.js';

const DIGITS = /^\d+$/;
const TOWN_FIELDS = ['city', 'region', 'country'] as const;

/** The numbers of the terms that come with a town or a set of categories. They are worked out once for all its shops. */
interface SharedTerms {
  readonly tags: number[];
  readonly words: number[];
}

class TagListsBuilder {
  private readonly keys = new Numbering();
  private readonly shared: SharedTerms[] = [];
  private readonly listOfShop = new NumbersBuilder();

  add(key: string, termsOf: (key: string) => SharedTerms): SharedTerms {
    const list = this.keys.numberOf(key);
    this.listOfShop.add(list);
    this.shared[list] ??= termsOf(key);
    return this.shared[list];
  }

  build(shopOfRow: Uint32Array, sortedTags: Uint32Array): TagLists {
    const lists = new ListsBuilder();
    for (const { tags } of this.shared) {
      for (const tag of tags) lists.add(sortedTags[tag] as number);
      lists.endList();
    }
    return {
      listOfRow: reordered(this.listOfShop.view(), shopOfRow, new Uint32Array(shopOfRow.length)),
      lists: lists.build(),
    };
  }
}

const NUMBERS = [
  'latitude',
  'longitude',
  'rating',
  'reviewCount',
  'avgPrice',
  'updatedAt',
  'hidden',
  'status',
] as const;

type NumberName = (typeof NUMBERS)[number];

/** Takes shops in order of id, and packs them into a segment. */
export class SegmentBuilder {
  count = 0;
  private readonly ids: BigInt64Array;
  private readonly hashes: BigInt64Array;
  private readonly numbers: Record<NumberName, Float64Array>;
  private readonly names = new NamesBuilder();
  private readonly nameWords = new WordsBuilder(() => true);
  private readonly addressWords = new WordsBuilder(isUnspaced);
  private readonly tags = new TermsBuilder();
  private readonly categories = new TagListsBuilder();
  private readonly towns = new TagListsBuilder();
  private readonly openingTimes = new OpeningTimesBuilder();

  constructor(readonly capacity: number) {
    this.ids = new BigInt64Array(capacity);
    this.hashes = new BigInt64Array(capacity);
    this.numbers = Object.fromEntries(
      NUMBERS.map((name) => [name, new Float64Array(capacity)]),
    ) as typeof this.numbers;
  }

  *add(page: ShopPage): Steps {
    this.ids.set(page.id, this.count);
    this.hashes.set(page.hash, this.count);
    for (const name of NUMBERS) this.numbers[name].set(page[name], this.count);
    this.count += page.id.length;
    yield* inBatches(page.id.length, 64, (from, to) => {
      for (let at = from; at < to; at++) {
        this.addName(page.name[at] as string | null);
        this.addAddress(page, at);
        this.addOtherTags(page, at);
        this.openingTimes.add(page, at);
        this.nameWords.terms.endShop();
        this.addressWords.terms.endShop();
        this.tags.endShop();
      }
    });
  }

  *build(): Steps<Segment> {
    const rows = this.count;
    const column = (name: NumberName): Float64Array => this.numbers[name].subarray(0, rows);
    const [positions, shopOfRow] = yield* Positions.of(column('latitude'), column('longitude'));
    const rowOfShop = placesIn(shopOfRow);
    const names = yield* this.names.build(shopOfRow, rowOfShop);
    const [tags, sortedTags] = yield* this.tags.build(shopOfRow);
    const [hidden, prices] = [column('hidden'), column('avgPrice')];
    return {
      rows,
      leaves: leavesFor(rows),
      ids: reordered(this.ids, shopOfRow, new BigInt64Array(rows)),
      positions,
      names,
      nameWords: yield* this.nameWords.build(shopOfRow),
      hashes: reordered(this.hashes, shopOfRow, new BigInt64Array(rows)),
      shown: maskOf(rows, (row) => hidden[shopOfRow[row] as number] === 0),
      statuses: new Statuses(reordered(column('status'), shopOfRow, new Uint8Array(rows))),
      addressWords: yield* this.addressWords.build(shopOfRow),
      tags,
      categories: this.categories.build(shopOfRow, sortedTags),
      towns: this.towns.build(shopOfRow, sortedTags),
      openingTimes: yield* this.openingTimes.build(shopOfRow, positions),
      updatedAt: reordered(column('updatedAt'), shopOfRow, new Float64Array(rows)),
      ascending: {
        id: new Ranking(rowOfShop, sameForAll),
        name: names.ranking,
        price: yield* rankNumbers(prices, 1, rowOfShop),
      },
      descending: {
        rating: yield* rankNumbers(column('rating'), -1, rowOfShop),
        reviews: yield* rankNumbers(column('reviewCount'), -1, rowOfShop),
        price: yield* rankNumbers(prices, -1, rowOfShop),
      },
    };
  }

  private addName(name: string | null): void {
    const forms = name === null ? undefined : formsOf(name);
    this.names.add(forms);
    if (forms) this.nameWords.add(forms.spellings);
  }

  private addAddress(page: ShopPage, at: number): void {
    const { addressWords, tags } = this;
    addressWords.add(page.address[at] ?? '');
    const town = this.towns.add(page.town[at] as string, this.termsOfTown);
    addressWords.terms.addNumbers(town.words);
    tags.addNumbers(town.tags);

    const written = page.postalCode[at] ?? '';
    // Most are one number. Typed words are looked for among these tags too, which spares the dictionary.
    if (DIGITS.test(written)) {
      tags.add(termOfTag('postalCode', written));
      return;
    }
    const code = fold(written);
    for (const spelling of code.includes(' ') ? [code, code.replaceAll(' ', '')] : [code]) {
      addressWords.add(spelling);
      if (spelling) tags.add(termOfTag('postalCode', spelling, written));
    }
  }

  private addOtherTags(page: ShopPage, at: number): void {
    const { tags } = this;
    tags.addNumbers(this.categories.add(page.categoryIds[at] as string, this.termsOfCategories).tags);
    const [source, attributes] = [page.source[at], page.publicAttributes[at]];
    if (typeof source === 'string') tags.add(termOfTag('source', source));
    if (!attributes) return;
    for (const [key, value] of Object.entries(JSON.parse(attributes))) {
      // Plain SQL can store what no filter can ask for, such as JSON too deep to print.
      if (typeof value === 'string' || shopFields.attributes.safeParse({ value }).success)
        tags.add(termOfTag('attribute', attributeValue(key, value)));
    }
  }

  private readonly termsOfTown = (key: string): SharedTerms => {
    const [tags, words]: [number[], number[]] = [[], []];
    const [city = '', region = '', country = ''] = townOf(key);
    const values = valuesOfTown({ city, region, country });
    [city, region, country].forEach((written, place) => {
      const value = values[place];
      if (value) tags.push(this.tags.numberOf(termOfTag(TOWN_FIELDS[place] as 'city', value, written)));
      words.push(...this.addressWords.numbersOf(fold(written)));
    });
    return { tags, words };
  };

  private readonly termsOfCategories = (ids: string): SharedTerms => ({
    tags: Array.from(new Set(ids.match(/\d+/g)), (id) => this.tags.numberOf(termOfTag('category', id))),
    words: [],
  });
}

function sameForAll(): number {
  return 0;
}
