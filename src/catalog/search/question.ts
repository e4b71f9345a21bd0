import type { PgColumn } from 'drizzle-orm/pg-core';
import { andThen, type MaybePromise } from '../../base/time.js';
import type { CachedQuery, CachedTable, Reads } from '../../cache/index.js';
import type { Db } from '../../db/database.js';
import type { Matcher } from '../cells/matcher.js';
import type { Tree } from '../cells/tree.js';
import { type Effort, type Visitor, walk } from '../cells/walk.js';
import type { Shop } from '../tables.js';
import { collectionsOf } from '../tracking.js';
import type { CategoryWords } from './category-words.js';
import { columnsRead, type Filter, matcherOf } from './filter.js';
import { type Candidates, forgivingTypos } from './matches.js';

export interface CellRoute<Answer> {
  visitor: Visitor;
  effort: Effort;
  /** Called when the walk has ended. */
  answer(): Answer;
}

/** Something to know about a filter's matches, such as a page or a count. Both routes must give the same answer. */
export interface Question<Ask extends { filter: Filter }, Answer> {
  readonly name: string;
  /** The columns that it reads besides the filter's. */
  reads(ask: Ask): readonly PgColumn[];
  /** Undefined where cells cannot answer. */
  inCells?(ask: Ask, matcher: Matcher): CellRoute<Answer> | undefined;
  inSql(db: Db, ask: Ask, candidates: Candidates): Promise<Answer>;
  /** Whether it would be the answer if nothing matched. */
  isEmpty(answer: Answer): boolean;
}

export interface Searchable {
  shops: CachedTable<Shop>;
  tree: Tree;
  categoryWords: CategoryWords;
}

export type Answerer<Ask, Answer> = (reads: Reads, ask: Ask) => MaybePromise<Answer>;

/** Answers from cells where they can, and otherwise from SQL, cached under the columns that it read. */
export function answerer<Ask extends { filter: Filter }, Answer>(
  { shops, tree, categoryWords }: Searchable,
  question: Question<Ask, Answer>,
): Answerer<Ask, Answer> {
  const load = (db: Db, ask: Ask): Promise<Answer> =>
    forgivingTypos(
      db,
      ask.filter,
      question.reads(ask),
      (candidates) => question.inSql(db, ask, candidates),
      question.isEmpty,
    );
  const cached: CachedQuery<Answer, Ask> = shops.query({
    name: question.name,
    // `onlyColumns` has Postgres check each statement as it runs.
    checkReads: false,
    collection: (ask: Ask) => collectionsOf([...columnsRead(ask.filter), ...question.reads(ask)]),
    load: (db, asks) => Promise.all(asks.map((ask) => load(db, ask))),
  });
  const fromSql: Answerer<Ask, Answer> = (reads, ask) =>
    andThen(categoryWords.addTo(reads, ask.filter), (filter) => cached.get(reads, { ...ask, filter }));

  return (reads, ask) => {
    const matcher = question.inCells && matcherOf(ask.filter);
    const route = matcher && question.inCells?.(ask, matcher);
    if (!route) return fromSql(reads, ask);
    return andThen(walk(tree, reads, route.visitor, route.effort), (ended) =>
      ended ? route.answer() : fromSql(reads, ask),
    );
  };
}
