import type { Condition } from '../conditions.js';
import type { CategoryNames } from '../index/category-names.js';
import type { Part } from '../index/segment.js';
import type { Steps } from '../steps.js';
import { MaskLoan } from '../structures/masks.js';
import type { Query } from '../text/query.js';
import { applyCondition } from './apply.js';
import { Matches } from './matches.js';

/** A part with more rows than this takes long enough to pause after it. */
const ROWS_PER_STEP = 8192;

/** The shops that meet some conditions, in the index as it was at one moment. */
export class Selection {
  /** Set once a visit has shown that no shop has the typed words. */
  private isWordless = false;

  constructor(
    readonly parts: readonly Part[],
    private readonly conditions: readonly Condition[],
    readonly categories?: CategoryNames,
    readonly forgivesTypos: boolean = false,
  ) {}

  get query(): Query | undefined {
    for (const condition of this.conditions) if (condition.kind === 'typed') return condition.query;
    return undefined;
  }

  and(condition: Condition): Selection {
    return new Selection(this.parts, [...this.conditions, condition], this.categories, this.forgivesTypos);
  }

  /** The same conditions, for other shops. */
  over(parts: readonly Part[]): Selection {
    return new Selection(parts, this.conditions, this.categories, this.forgivesTypos);
  }

  /** The same with another query, or another way to read it. */
  reading(query: Query, forgivesTypos: boolean): Selection {
    const conditions = this.conditions.map((each) => (each.kind === 'typed' ? { ...each, query } : each));
    return new Selection(this.parts, conditions, this.categories, forgivesTypos);
  }

  /** All shops that the caller may see and that match the query. */
  unfiltered(): Selection {
    const conditions = this.conditions.filter(({ kind }) => kind === 'typed' || kind === 'hidden');
    return new Selection(this.parts, conditions, this.categories, this.forgivesTypos);
  }

  /** Visits the matches of each segment that may have any. They are good only until the visit has ended. */
  *each(visit: (matches: Matches) => Steps | undefined): Steps {
    if (this.isWordless) return;
    const { parts } = this;
    let isWordless = true;
    for (const { segment, live } of parts) {
      if (segment !== parts[0]?.segment && segment.rows > ROWS_PER_STEP) yield;
      const [matches, loan] = [new Matches(segment, live), new MaskLoan(segment.leaves)];
      for (const condition of this.conditions) {
        const steps = applyCondition(matches, condition, loan, this);
        if (steps) yield* steps;
      }
      if (matches.only?.leafCount !== 0) {
        isWordless = false;
        const steps = visit(matches);
        if (steps) yield* steps;
      }
      loan.end();
    }
    this.isWordless = isWordless;
  }

  *hasMatch(): Steps<boolean> {
    let hasMatch = false;
    yield* this.each((matches) =>
      matches.eachMatch(() => {
        hasMatch = true;
      }),
    );
    return hasMatch;
  }
}
