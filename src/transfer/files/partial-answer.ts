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
type Statement = { key: string; word: string; value: unknown };

/**
 * Quotes what shows that an API's answer lacks some of the records that were asked for, if anything does.
 * A file may hold several answers, one page after another. `count` is the number of records at `path` in all of them.
 */
export function signOfPart(first: unknown, last: unknown, path: Path, count: number): string | undefined {
  const find = (pattern: RegExp, holds: (value: unknown) => boolean, answer = last): Statement | undefined =>
    path
      .map((_, depth) => valueAt(answer, path.slice(0, depth)))
      .flatMap((outer) => (isObject(outer) ? statementsOf(outer) : []))
      .find(({ word, value }) => pattern.test(word) && holds(value));
  const failure =
    find(CUT_SHORT, isSet) ??
    find(/^remark$/, (text) => /error|timed out|out of memory/i.test(String(text))) ??
    find(/^errors?$/, (errors) => typeof errors === 'object' && isSet(errors));
  // Some APIs link to a next page even from the last one.
  const hasAll = find(TOTAL, (total) => Number(total) === count);
  const paging =
    find(TOTAL, (total) => Number(total) > count) ??
    find(/^count$/, (total) => Number(total) > count) ??
    find(MORE, isSet) ??
    find(EARLIER, isSet, first) ??
    (first === last ? find(PAGE_COUNT, (pages) => Number(pages) > 1) : undefined);
  const sign = failure ?? (hasAll ? undefined : paging);
  return sign && `${JSON.stringify(sign.key)}: ${JSON.stringify(sign.value).slice(0, 100)}`;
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
