import { sql } from 'drizzle-orm';
import { andThen, type MaybePromise } from '../../base/time.js';
import type { Reads } from '../../cache/index.js';
import { rowsOf } from '../../db/database.js';
import type { Filter } from './filter.js';
import type { Answerer, Question } from './question.js';
import type { Page, Search } from './search.js';

/*
 * A name that holds "hopworks" also holds its stem "hopw". So the names of one stem are cached,
 * and answer each further letter that is typed with no query.
 */

const STEM_LENGTHS = [4, 6];
const MAX_NAMES = 300;
const TOO_MANY = 'too many';

/** Both have a line for each shop, in the order of their ids. A folded name has no line break. */
type Names = { ids: string; names: string } | typeof TOO_MANY;

export const NAMES: Question<{ filter: Filter }, Names> = {
  name: 'names',
  reads: () => [],
  isEmpty: () => false,
  async inSql(db, _ask, candidates) {
    const { foundByIndex } = await candidates.decide(db);
    const [found] = await rowsOf<{ count: number; ids: string | null; names: string | null }>(
      db,
      sql`select count(*)::int, string_agg(id::text, chr(10) order by id) as ids, string_agg(page.folded_name, chr(10) order by id) as names
        from (select id, folded_name from ${foundByIndex} limit ${sql.raw(String(MAX_NAMES + 1))}) page`,
    );
    return !found || found.count > MAX_NAMES ? TOO_MANY : { ids: found.ids ?? '', names: found.names ?? '' };
  },
};

/** Answers a search for `text` alone from the names of its shortest stem that has few, and any other as `otherwise` does. */
export function withStems(
  namesOf: Answerer<{ filter: Filter }, Names>,
  otherwise: Answerer<Search, Page>,
): Answerer<Search, Page> {
  const fromStem = (reads: Reads, search: Search, letters: string[], attempt: number): MaybePromise<Page> => {
    const length = STEM_LENGTHS[attempt];
    if (length === undefined || length > letters.length) return otherwise(reads, search);
    const filter = { ...search.filter, text: letters.slice(0, length).join('') };
    return andThen(namesOf(reads, { filter }), (found) =>
      found === TOO_MANY ? fromStem(reads, search, letters, attempt + 1) : pageOf(found, search),
    );
  };
  return (reads, search) => {
    const { filter, order } = search;
    const isTextAlone = order === 'ID_ASC' && filter.text !== undefined && Object.keys(filter).length === 2;
    return isTextAlone ? fromStem(reads, search, [...(filter.text as string)], 0) : otherwise(reads, search);
  };
}

function pageOf(found: Exclude<Names, string>, { filter, first, after }: Search): Page {
  const names = found.names.split('\n');
  const ids = found.ids
    .split('\n')
    .filter(
      (id, line) => names[line]?.includes(filter.text as string) && (!after || BigInt(id) > BigInt(after.id)),
    );
  return {
    hits: ids.slice(0, first).map((id) => ({ id, sortKey: 0, distanceMeters: null })),
    hasMore: ids.length > first,
  };
}
