import { countOf } from '../answers/counts.js';
import { pageOf } from '../answers/page.js';
import type { Bounds } from '../area.js';
import type { Filter } from '../filters.js';
import type { Selection } from '../matching/selection.js';
import { comparePositions, type Position, type Search } from '../search.js';
import type { Steps } from '../steps.js';
import type { IndexChange } from './index-changes.js';
import { ANYWHERE, sizeSlot, slotsOfArea, slotsOfQuery, slotsOfTags } from './slots.js';
import { squaresOfBox, squaresOfCircle } from './squares.js';

const FEW_MATCHES = 50;

/** What an answer is made from: all of a filter's matches, those in a map's view, or a page of them. */
export type Scope = { filter: Filter; bounds?: Bounds } | Search;

/** Something that was asked of the index, kept to tell which changes can alter its answer. */
export interface Question {
  /** The version of the index that answered it. */
  readonly version: number;
  /** A change that names none of these cannot. */
  readonly slots: readonly string[];
  /** Looks closer at one that does. Without this, every such change can. */
  isConcernedBy?(change: IndexChange): Steps<boolean>;
}

/** Collects the questions of one run of a subscription. */
export class Questions {
  readonly all: Question[] = [];
  /** The shops on its pages, and the first after each. A change to one of them needs no closer look. */
  readonly shopIds: string[] = [];

  /** Notes a search, and then gives its answer. It notes nothing if any change could alter that. */
  *noting<Answer>(answer: Steps<Answer>, selection: Selection, scope: Scope, version: number): Steps<Answer> {
    const question =
      ('order' in scope ? yield* this.ofPage(selection, scope, version) : undefined) ??
      (yield* this.ofMatches(selection, scope, version));
    if (question) this.all.push(question);
    return yield* answer;
  }

  noteCategorySize(id: string, version: number): void {
    this.all.push({ version, slots: [sizeSlot(id)] });
  }

  /** The first shop after the page counts as on it, since it decides `hasNextPage`. */
  private *ofPage(selection: Selection, search: Search, version: number): Steps<Question | undefined> {
    const { hits } = yield* pageOf(selection, { ...search, first: search.first + 1 });
    if (hits.length === 0) return undefined;
    for (const { id } of hits) this.shopIds.push(id);
    return new PageQuestion(version, selection.over([]), search, hits[search.first]);
  }

  private *ofMatches(selection: Selection, scope: Scope, version: number): Steps<Question | undefined> {
    const { filter } = scope;
    // Words that match nothing are corrected by all shops, and a last match outside a map's view keeps that from happening.
    const bounds = 'bounds' in scope && !filter.query ? scope.bounds : undefined;
    // A few matches are watched as one page, which can be filed under its words.
    if (filter.query && (yield* countOf(selection)) <= FEW_MATCHES)
      return yield* this.ofPage(selection, { filter, order: 'ID_ASC', first: FEW_MATCHES }, version);
    const slots = (bounds && squaresOfBox(bounds)) ??
      slotsOfArea(filter) ??
      slotsOfTags(filter) ?? [ANYWHERE];
    const conditions = selection.over([]);
    return new MatchesQuestion(
      version,
      bounds ? conditions.and({ kind: 'inside', bounds }) : conditions,
      slots,
    );
  }
}

class PageQuestion implements Question {
  readonly slots: string[];

  /** `last` is absent if the page has room left. */
  constructor(
    readonly version: number,
    private readonly selection: Selection,
    private readonly search: Search,
    private readonly last: Position | undefined,
  ) {
    const { filter, order } = search;
    const area =
      filter.near && last && order === 'DISTANCE_ASC'
        ? squaresOfCircle(filter.near, last.sortKey as number)
        : slotsOfArea(filter);
    this.slots = area ??
      slotsOfQuery(filter.query, selection.categories) ??
      slotsOfTags(filter) ?? [ANYWHERE];
  }

  *isConcernedBy({ after }: IndexChange): Steps<boolean> {
    const [best] = (yield* pageOf(this.selection.over(after), { ...this.search, first: 1 })).hits;
    return best !== undefined && (!this.last || comparePositions(best, this.last) <= 0);
  }
}

class MatchesQuestion implements Question {
  constructor(
    readonly version: number,
    private readonly selection: Selection,
    readonly slots: string[],
  ) {}

  *isConcernedBy({ before, after }: IndexChange): Steps<boolean> {
    return (yield* this.selection.over(after).hasMatch()) || (yield* this.selection.over(before).hasMatch());
  }
}
