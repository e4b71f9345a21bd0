import type { Condition } from '../conditions.js';
import type { CategoryNames } from '../index/category-names.js';
import type { Part } from '../index/segment.js';
import type { Steps } from '../steps.js';
import { MaskLoan } from '../structures/masks.js';
import { applyCondition } from './apply.js';
import { Matches } from './matches.js';
import { type Reading, typosAllowed } from './typed.js';

/** A part with more rows than this takes long enough to pause after it. */
const ROWS_PER_STEP = 8192;

/** The shops that meet some conditions, in the index as it was at one moment. */
export class Selection {
  constructor(
    private readonly parts: readonly Part[],
    private readonly conditions: readonly Condition[],
    private readonly categories?: CategoryNames,
    private readonly forgivesTypos: boolean = false,
  ) {}

  and(condition: Condition): Selection {
    return new Selection(this.parts, [...this.conditions, condition], this.categories, this.forgivesTypos);
  }

  /** Visits the matches of each segment. They are good only until the visit has ended. */
  *each(visit: (matches: Matches) => Steps | undefined, ranks: boolean = false): Steps {
    const { parts, categories, forgivesTypos } = this;
    const reading: Reading = { categories, forgivesTypos, ranks };
    for (const { segment, live } of parts) {
      if (segment !== parts[0]?.segment && segment.rows > ROWS_PER_STEP) yield;
      const [matches, loan] = [new Matches(segment, live), new MaskLoan(segment.leaves)];
      for (const condition of this.conditions) {
        const steps = applyCondition(matches, condition, loan, reading);
        if (steps) yield* steps;
      }
      const steps = visit(matches);
      if (steps) yield* steps;
      loan.end();
    }
  }

  /** Answers a question about the matches. Only if there are none are the typos of a query forgiven. */
  *forgivingTypos<Answer>(
    ask: (selection: Selection) => Steps<Answer>,
    isEmpty: (answer: Answer) => boolean,
  ): Steps<Answer> {
    const exact = yield* ask(this);
    const mayHaveTypo = (each: Condition): boolean =>
      each.kind === 'typed' && each.query.words.some((word) => typosAllowed(word) > 0);
    if (!isEmpty(exact) || !this.conditions.some(mayHaveTypo)) return exact;
    // A last page is empty too, and so is a facet that no match has a value for, or a view that has none in it.
    let hasMatch = false;
    yield* this.each((matches) =>
      matches.eachMatch(() => {
        hasMatch = true;
      }),
    );
    return hasMatch ? exact : yield* ask(new Selection(this.parts, this.conditions, this.categories, true));
  }
}
