import { isObject, type Path, type Values, valueAt } from './record-file.js';

/** Objects beside a list of records that describe the answer as a whole. */
const ABOUT_THE_ANSWER =
  /^((response|search)?meta(data)?|paging|pagination|page|(page|result)?info|links|cursors?|properties|total)$/;
const TOTAL =
  /^(total(count|results|records|items|features|elements|entries|hits|rows|size|value)?|numbermatched|numfound|nhits|odatacount)$/;
const PAGE_COUNT = /^(totalpages|pagecount|pages|lastpage|nbpages)$/;
const CUT_SHORT = /^(exceededtransferlimit|incompleteresults|(is)?truncated|timedout)$/;
const MORE = /^(has(more|next)(page|results)?|(odata)?next(page)?(token|cursor|link|url|offset)?)$/;
const EARLIER = /^((has)?prev(ious)?(page)?(token|cursor|link|url)?|offset)$/;

/** A value that an answer gives about itself. Its `word` is its key in small letters, without punctuation. */
interface Statement {
  key: string;
  word: string;
  value: unknown;
}

/**
 * Quotes what shows that an API's answer lacks some of the records that were asked for, if anything does.
 * A file may hold several answers, one page after another. `count` is the number of records at `path` in all of them.
 */
export function signOfPartialAnswer(
  first: unknown,
  last: unknown,
  path: Path,
  count: number,
): string | undefined {
  const [atStart, atEnd] = [statementsIn(first, path), statementsIn(last, path)];
  const find = (
    statements: Statement[],
    pattern: RegExp,
    holds: (value: unknown) => boolean,
  ): Statement | undefined => statements.find(({ word, value }) => pattern.test(word) && holds(value));

  const failure =
    find(atEnd, CUT_SHORT, isSet) ??
    find(atEnd, /^remark$/, (text) => /error|timed out|out of memory/i.test(String(text))) ??
    find(atEnd, /^errors?$/, (errors) => typeof errors === 'object' && isSet(errors));
  // Some APIs link to a next page even from the last one.
  const hasAll = find(atEnd, TOTAL, (total) => Number(total) === count);
  const paging =
    find(atEnd, TOTAL, (total) => Number(total) > count) ??
    find(atEnd, /^count$/, (total) => Number(total) > count) ??
    find(atEnd, MORE, isSet) ??
    find(atStart, EARLIER, isSet) ??
    (first === last ? find(atEnd, PAGE_COUNT, (pages) => Number(pages) > 1) : undefined);
  const sign = failure ?? (hasAll ? undefined : paging);
  return sign && `${JSON.stringify(sign.key)}: ${JSON.stringify(sign.value).slice(0, 100)}`;
}

/** Those of each object on the way to the records. */
function statementsIn(answer: unknown, path: Path): Statement[] {
  return path
    .map((_, depth) => valueAt(answer, path.slice(0, depth)))
    .filter(isObject)
    .flatMap((object) => statementsOf(object));
}

function statementsOf(object: Values, parent?: string): Statement[] {
  return Object.entries(object).flatMap(([key, value]) => {
    // Elasticsearch writes `total: { value }`.
    const word = (parent === 'total' ? parent : '') + key.toLowerCase().replace(/[^a-z]/g, '');
    if (!ABOUT_THE_ANSWER.test(word) || typeof value !== 'object') return [{ key, word, value }];
    if (isObject(value)) return statementsOf(value, word);
    const links = Array.isArray(value) ? value.filter(isObject) : [];
    return links.flatMap(({ rel, href }) => statementsOf({ [String(rel)]: String(href) }));
  });
}

function isSet(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(isSet);
  return Boolean(value) && !/^(0|-1|false|null)$/.test(String(value));
}
