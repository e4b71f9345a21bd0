import { sql } from 'drizzle-orm';
import { andThen, type MaybePromise } from '../../base/time.js';
import type { CachedQuery, CachedTable, Reads } from '../../cache/index.js';
import { rowsOf } from '../../db/database.js';
import { type Category, categories } from '../tables.js';
import type { Filter } from './filter.js';
import type { Term } from './query.js';
import { typosAllowed, typosByLength } from './typos.js';

interface CategoryWord {
  word: string;
  ids: string[];
}

/**
 * Finds the categories that a query's words name. A search is cached under their ids, so
 * it follows a renamed category at once, and the category's shops need no new words.
 */
export class CategoryWords {
  private readonly words: CachedQuery<CategoryWord[]>;

  constructor(table: CachedTable<Category>) {
    this.words = table.query({
      name: 'words',
      checkReads: false,
      collection: 'names',
      lane: 'lookup',
      load: async (db) => [
        await rowsOf<CategoryWord>(
          db,
          sql`select word, array_agg(distinct id::text) as ids
            from ${categories}, unnest(breakwater.words_of(breakwater.fold_text(name))) word group by word`,
        ),
      ],
    });
  }

  addTo(reads: Reads, filter: Filter): MaybePromise<Filter> {
    const { query } = filter;
    if (!query) return filter;
    return andThen(this.words.get(reads, 'all'), (words) => ({
      ...filter,
      query: { ...query, terms: query.terms.map((term) => withCategories(term, words)) },
    }));
  }
}

function withCategories({ word: typed }: Term, words: CategoryWord[]): Term {
  const idsOf = (matches: (word: string) => boolean): string[] =>
    [...new Set(words.filter(({ word }) => matches(word)).flatMap(({ ids }) => ids))].sort();
  const [letters, allowed] = [[...typed], typosAllowed(typed)];
  // Each typo leaves at most one of the typed letters out, which is far quicker to test.
  const isNear = (word: string): boolean =>
    letters.filter((letter) => !word.includes(letter)).length <= allowed &&
    Math.min(...typosByLength(letters, [...word])) <= allowed;
  return {
    word: typed,
    categoryIds: idsOf((word) => word.startsWith(typed)),
    categoryIdsWithTypos: allowed > 0 ? idsOf(isNear) : [],
  };
}
