import { shopFields } from '../../catalog/validation.js';
import { inBatches, type Steps } from '../steps.js';
import { ListsBuilder, NumbersBuilder, placesIn, reordered, reorderedWide } from '../structures/lists.js';
import { leavesFor, maskOf } from '../structures/masks.js';
import { NamesBuilder } from '../structures/names.js';
import { Numbering } from '../structures/numbering.js';
import { OpeningTimesBuilder } from '../structures/opening-times.js';
import { Positions } from '../structures/positions.js';
import { Ranking, rankNumbers } from '../structures/ranking.js';
import { Statuses } from '../structures/statuses.js';
import { type SharedTerms, TermsBuilder } from '../structures/terms.js';
import { WordsBuilder } from '../structures/words.js';
import { fold } from '../text/fold.js';
import { BETWEEN_SPELLINGS, formsOf, isSimple } from '../text/names.js';
import { isNumber } from '../text/words.js';
import { valuesOfTown } from './land-values.js';
import { landWordsOf } from './land-words.js';
import type { Segment } from './segment.js';
import { type ShopPage, townOf } from './shop-reader.js';
import { attributeValue, termOfTag } from './tags.js';
import type { TextColumn } from './text-column.js';

const TOWN_FIELDS = ['city', 'region', 'country'] as const;

interface TermNumbers {
  readonly tags: number[];
  readonly words: number[];
}

/** Lists of terms that many shops share. Each is worked out once, for the first shop that has its key. */
class SharedTermsBuilder {
  private readonly tags = new ListsBuilder();
  private readonly words = new ListsBuilder();
  private readonly keys = new Numbering();
  private readonly listOfShop = new NumbersBuilder();

  constructor(private readonly termsOf: (key: string) => TermNumbers) {}

  add(keys: TextColumn, at: number): void {
    const list = keys.numberIn(this.keys, at);
    this.listOfShop.add(list);
    if (list < this.tags.count) return;
    const { tags, words } = this.termsOf(keys.at(at) ?? '');
    this.tags.addList(tags);
    this.words.addList(words);
  }

  build(shopOfRow: Uint32Array): { tags: SharedTerms; words: SharedTerms } {
    const Numbers = this.tags.count <= 2 ** 16 ? Uint16Array : Uint32Array;
    const listOfRow = reordered(this.listOfShop.view(), shopOfRow, new Numbers(shopOfRow.length));
    return { tags: { listOfRow, lists: this.tags.build() }, words: { listOfRow, lists: this.words.view() } };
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
  private readonly nameWords = new WordsBuilder('names');
  private readonly addressWords = new WordsBuilder('addresses');
  private readonly tags = new TermsBuilder();
  private readonly categories = new SharedTermsBuilder((ids) => this.termsOfCategories(ids));
  private readonly towns = new SharedTermsBuilder((town) => this.termsOfTown(town));
  private readonly postcodes = new SharedTermsBuilder((code) => this.termsOfPostcode(code));
  private readonly landWords = new Map<string, number[]>();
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
    const { address } = page;
    yield* inBatches(page.id.length, 64, (from, to) => {
      for (let at = from; at < to; at++) {
        this.addName(page.name, at);
        this.addressWords.add(address.joined, address.codes, address.from(at), address.to(at));
        this.towns.add(page.town, at);
        this.postcodes.add(page.postalCode, at);
        this.categories.add(page.categoryIds, at);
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
    const [categories, towns] = [this.categories.build(shopOfRow), this.towns.build(shopOfRow)];
    const postcodes = this.postcodes.build(shopOfRow);
    const [tags, sortedTags] = yield* this.tags.build(shopOfRow, categories.tags, towns.tags, postcodes.tags);
    for (const { lists } of [categories.tags, towns.tags]) reordered(sortedTags, lists.items, lists.items);
    const [hidden, prices] = [column('hidden'), column('avgPrice')];
    return {
      rows,
      leaves: leavesFor(rows),
      ids: reorderedWide(this.ids, shopOfRow, new BigInt64Array(rows)),
      positions,
      names,
      nameWords: yield* this.nameWords.build(shopOfRow),
      hashes: reorderedWide(this.hashes, shopOfRow, new BigInt64Array(rows)),
      shown: maskOf(rows, (row) => hidden[shopOfRow[row] as number] === 0),
      statuses: new Statuses(reordered(new Uint32Array(column('status')), shopOfRow, new Uint8Array(rows))),
      addressWords: yield* this.addressWords.build(shopOfRow, towns.words, postcodes.words),
      tags,
      categories: categories.tags,
      towns: towns.tags,
      openingTimes: yield* this.openingTimes.build(shopOfRow, positions),
      updatedAt: reorderedWide(column('updatedAt'), shopOfRow, new Float64Array(rows)),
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

  private addName(names: TextColumn, at: number): void {
    const [from, to] = [names.from(at), names.to(at)];
    // The name as it is written implies words that folding loses.
    this.nameWords.add(names.joined, names.codes, from, to);
    if (isSimple(names.codes, from, to)) {
      this.names.addSimple(names.codes, from, to);
      return;
    }
    const forms = names.isNull(at) ? undefined : formsOf(names.at(at) as string);
    this.names.add(forms);
    const others = forms?.spellings.indexOf(BETWEEN_SPELLINGS) ?? -1;
    if (forms && others >= 0) this.nameWords.add(forms.spellings.slice(others));
  }

  private addOtherTags(page: ShopPage, at: number): void {
    const { tags } = this;
    const [source, attributes] = [page.source.at(at), page.publicAttributes.at(at)];
    if (typeof source === 'string') tags.add(termOfTag('source', source));
    if (!attributes) return;
    for (const [key, value] of Object.entries(JSON.parse(attributes))) {
      // Plain SQL can store what no filter can ask for, such as JSON too deep to print.
      if (typeof value === 'string' || shopFields.attributes.safeParse({ value }).success)
        tags.add(termOfTag('attribute', attributeValue(key, value)));
    }
  }

  private termsOfTown(key: string): TermNumbers {
    const [city, region, country] = townOf(key);
    const values = valuesOfTown({ city, region, country });
    const tags: number[] = [];
    [city, region, country].forEach((written, place) => {
      const value = values[place];
      if (value) tags.push(this.tags.numberOf(termOfTag(TOWN_FIELDS[place] as 'city', value, written)));
    });
    return { tags, words: [...this.addressWords.numbersOf(city), ...this.wordsOfLand(region, country)] };
  }

  private wordsOfLand(region: string, country: string): number[] {
    const key = `${region}\0${country}`;
    const words =
      this.landWords.get(key) ??
      this.addressWords.numbersOf(`${region} ${country}`, landWordsOf({ region, country }));
    this.landWords.set(key, words);
    return words;
  }

  private termsOfPostcode(written: string): TermNumbers {
    const tagOf = (value: string): number => this.tags.numberOf(termOfTag('postalCode', value, written));
    // Most are one number. Typed words are looked for among these tags too, which spares the dictionary.
    if (isNumber(written)) return { tags: [tagOf(written)], words: [] };
    const code = fold(written);
    const spellings = code ? [...new Set([code, code.replaceAll(' ', '')])] : [];
    return { tags: spellings.map(tagOf), words: this.addressWords.numbersOf(spellings.join(' ')) };
  }

  private termsOfCategories(ids: string): TermNumbers {
    const tags = Array.from(new Set(ids.match(/\d+/g)), (id) =>
      this.tags.numberOf(termOfTag('category', id)),
    );
    return { tags, words: [] };
  }
}

function sameForAll(): number {
  return 0;
}
