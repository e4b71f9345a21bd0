import type { CategoryNames } from '../index/category-names.js';
import type { Segment } from '../index/segment.js';
import { tagsEqualTo, tagsStartingWith } from '../index/tags.js';
import type { Steps } from '../steps.js';
import type { Mask } from '../structures/masks.js';
import { RowSet } from '../structures/row-set.js';
import type { TermRange } from '../structures/terms.js';
import type { Find } from '../structures/words.js';
import { type Query, type Spelling, typosAllowed } from '../text/query.js';
import { isNumber } from '../text/words.js';

/** In postings that are read. A find counts as some, and a search for typos as many. */
const [WORK_PER_STEP, FIND_WORK, TYPO_WORK] = [200_000, 200, 25_000];

/** Which finds count. */
export interface Strictness {
  readonly inName?: boolean;
  readonly asTyped?: boolean;
  readonly whole?: boolean;
}

/** Finds a query's spellings in one segment, and the rows that they lead to. */
export class Finder {
  /** Whether any row was found by something other than what was typed. */
  hasRespelled = false;
  private readonly finds: Find[][] = [];
  private work = 0;

  constructor(
    private readonly segment: Segment,
    private readonly query: Query,
    private readonly categories: CategoryNames | undefined,
    private readonly forgivesTypos: boolean,
  ) {}

  /** What the spelling at this place in the query's list finds. */
  findsOf(place: number): Find[] {
    this.finds[place] ??= this.lookUp(this.query.ways.spellings[place] as Spelling);
    return this.finds[place];
  }

  /** The rows that match, among some. Each method's caller gives the set back. */
  *matching(among: Mask | RowSet): Steps<RowSet> {
    const { spellings, end } = this.query.ways;
    const covers = (at: number, { from, to }: Spelling): boolean => from <= at && at < to;
    // A match has some spelling for each place, so the place with the fewest postings rules out the most.
    const postings: number[] = new Array(end).fill(0);
    for (let place = 0; place < spellings.length; place++) {
      const { from, to } = spellings[place] as Spelling;
      let count = 0;
      for (const find of this.findsOf(place)) count += find.terms.postingsIn(find.from, find.to);
      for (let at = from; at < to; at++) postings[at] = (postings[at] as number) + count;
      if (spellings[place + 1]?.from !== from && postings[from] === 0) return RowSet.borrow();
      if (this.isPauseDue()) yield;
    }
    const fewest = Math.min(...postings);
    if (fewest * 4 >= (postings[0] as number)) return yield* this.rowsAmong(among, {});
    const candidates = RowSet.borrow();
    for (const [place, spelling] of spellings.entries())
      if (covers(postings.indexOf(fewest), spelling)) this.addRows(candidates, among, place, {});
    const rows = yield* this.rowsAmong(candidates, {});
    candidates.giveBack();
    return rows;
  }

  /** The rows that have the whole query in some way. */
  *rowsAmong(among: Mask | RowSet, strictness: Strictness): Steps<RowSet> {
    const { spellings, end } = this.query.ways;
    // For each place in the query, the rows that have all that comes before it.
    const reached: (RowSet | undefined)[] = [];
    for (let place = 0; place < spellings.length; place++) {
      const { from, to, isTyped } = spellings[place] as Spelling;
      const rows = from === 0 ? among : reached[from];
      if (rows && (isTyped || !strictness.asTyped)) {
        const further = reached[to] ?? RowSet.borrow();
        this.addRows(further, rows, place, strictness);
        if (further.leafCount > 0) reached[to] = further;
        else further.giveBack();
      }
      if (spellings[place + 1]?.from !== from) reached[from]?.giveBack();
      if (this.isPauseDue()) yield;
    }
    return reached[end] ?? RowSet.borrow();
  }

  /** The rows whose name has any part of the query, among some. */
  rowsWithPartInName(among: RowSet): RowSet {
    const rows = RowSet.borrow();
    for (let place = 0; place < this.query.ways.spellings.length; place++)
      this.addRows(rows, among, place, { inName: true });
    return rows;
  }

  private isPauseDue(): boolean {
    if (this.work < WORK_PER_STEP) return false;
    this.work = 0;
    return true;
  }

  private addRows(rows: RowSet, among: Mask | RowSet, place: number, strictness: Strictness): void {
    const { inName, asTyped, whole } = strictness;
    for (const find of this.findsOf(place)) {
      const { terms, from, heads } = find;
      const to = whole ? find.wholeTo : find.to;
      if (from === to || (inName && !find.isName) || (asTyped && !find.isTyped)) continue;
      const isFound =
        heads.length === 0 ? terms.addRows(rows, among, from, to) : addSplit(rows, among, find, to);
      if (isFound && !find.isTyped) this.hasRespelled = true;
      this.work += FIND_WORK + terms.postingsIn(from, to);
    }
  }

  private lookUp(spelling: Spelling): Find[] {
    const { nameWords, addressWords, tags } = this.segment;
    const { text, isTyped, isWhole, inAddresses } = spelling;
    const typos = this.forgivesTypos && isTyped ? typosAllowed(text) : 0;
    const finds: Find[] = [];
    const addTags = ([from, to]: TermRange, wholeTo: number, asTyped: boolean, meant?: string): unknown =>
      finds.push({ terms: tags, from, to, wholeTo, heads: [], isName: false, isTyped: asTyped, meant });
    nameWords.find(spelling, typos, finds);
    if (inAddresses) addressWords.find(spelling, typos, finds);
    // A postcode that is one number is only a tag.
    if (inAddresses && isNumber(text)) {
      const equal = tagsEqualTo(tags, 'postalCode', text);
      addTags(isWhole ? equal : tagsStartingWith(tags, 'postalCode', text), equal[1], isTyped);
    }
    this.categories?.eachFound(spelling, typos, (id, term, find) => {
      const range = tagsEqualTo(tags, 'category', id);
      addTags(range, range[term < find.wholeTo ? 1 : 0], find.isTyped, find.terms.texts.at(term));
    });
    this.work += typos * TYPO_WORK + (finds.length + 1) * FIND_WORK;
    return finds;
  }
}

/** Adds the rows that have every piece of a split, beginning with the rarest. */
function addSplit(rows: RowSet, among: Mask | RowSet, { terms, from, heads }: Find, to: number): boolean {
  const pieces: TermRange[] = [[from, to], ...heads.map((head): TermRange => [head, head + 1])];
  pieces.sort((a, b) => terms.postingsIn(...a) - terms.postingsIn(...b));
  const last = pieces.pop() as TermRange;
  let sofar: RowSet | undefined;
  for (const piece of pieces) {
    const narrower = RowSet.borrow();
    terms.addRows(narrower, sofar ?? among, ...piece);
    sofar?.giveBack();
    sofar = narrower;
  }
  const isFound = terms.addRows(rows, sofar ?? among, ...last);
  sofar?.giveBack();
  return isFound;
}
