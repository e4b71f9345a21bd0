import type { LayeredLeaf } from '../cells/layers.js';
import { AllMatches, type Rows } from '../cells/matcher.js';
import { EFFORTS } from '../cells/walk.js';
import type { Filter } from './filter.js';
import type { Question } from './question.js';

export const COUNT: Question<{ filter: Filter }, number> = {
  name: 'count',
  reads: () => [],
  isEmpty: (count) => count === 0,
  inCells(_ask, matcher) {
    if (!matcher.limitsArea) return undefined;
    const visitor = new Counter(matcher);
    return { visitor, effort: EFFORTS.heavy, answer: () => visitor.count };
  },
  inSql: async (db, _ask, candidates) => db.$count((await candidates.decide(db)).rows),
};

class Counter extends AllMatches {
  count = 0;

  protected add({ leaf }: LayeredLeaf, rows: Rows): number {
    this.count += rows?.length ?? leaf.count;
    return 0;
  }
}
