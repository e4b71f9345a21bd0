import { quote } from '../../base/errors.js';
import { askFor, type OptionError } from '../report.js';
import type { Text } from './bytes.js';
import { flattenFeature } from './features.js';
import { documentParts, lineParts, type Part } from './json-parts.js';
import { signOfPart } from './partial-answer.js';
import {
  ColumnTree,
  type FileOptions,
  type FileRecord,
  isObject,
  type Path,
  type RecordFile,
  valueAt,
} from './record-file.js';

const MAX_LISTS = 200;
const MAX_LIST_DEPTH = 6;
const SHOPS_KEY =
  /(features|shops|stores|locations|places|pois|branches|outlets|restaurants|businesses|establishments|venues)$/i;
const RECORDS_KEY = /^(records|elements|items|results|rows|data)$/i;
/** Lists whose items have names, and even places, but are no shops. */
const OTHERS_KEY =
  /^(categor(y|ies)|tags|types|brands|cities|regions|states|countries|fields|reviews|photos|users|nearby|similar)$/i;

/** The objects that one chain of keys leads to. With no keys, they are the file's own. */
interface List {
  readonly path: Path;
  readonly tree: ColumnTree;
  count: number;
}

const nameOf = ({ path }: List): string => path.join('.') || '.';

export function looksLikeJson(head: string): boolean {
  return /^\s*(\{\s*["}]|\[\s*[{\]])/.test(head.replace('\x1e', ''));
}

/** JSON has no header, so the file is read once here to learn its lists and their columns. */
export async function openJson(text: Text, head: string, options: FileOptions): Promise<RecordFile> {
  // Each of two lines opens an object, and the first does not leave a list open for the second.
  const isLines = /^\s*\{.*[^[,\s]\s*[\r\n]\s*\{/.test(head.replaceAll('\x1e', ''));
  const lists = new Map<string, List>();
  let [firstDocument, lastDocument]: unknown[] = [];
  // A list of links stays whole in its document, since it may lead to a next page.
  const splits = (keys: Path): boolean => !/^_?links$/.test(keys.at(-1) ?? '');
  for await (const parts of isLines ? lineParts(text()) : documentParts(text(), splits, true)) {
    for (const { path, value } of parts) {
      collect(lists, path, value);
      if (path.length === 0) [firstDocument, lastDocument] = [firstDocument ?? value, value];
    }
  }
  const spatialReference = valueAt(firstDocument, ['spatialReference']);
  const { path = [], tree = new ColumnTree() } = chooseList([...lists.values()], options) ?? {};
  const isOnePerLine = isLines && path.length === 0;
  const leadsThere = (keys: Path): boolean => startsWith(path, keys);

  return {
    format: `${isLines ? 'JSON Lines' : 'JSON'}${path.length > 0 ? ` (the list ${quote(path.join('.'))})` : ''}`,
    isTable: false,
    unit: isOnePerLine ? 'line' : 'record',
    columns: tree.paths(),
    signOfPart: (count) => signOfPart(firstDocument, lastDocument, path, count),
    async *records(onProgress) {
      let count = 0;
      const recordsIn = ({ path: keys, value, line, problem }: Part): FileRecord[] => {
        const next = (): number => (isOnePerLine ? (line as number) : ++count);
        if (problem) return [{ line: next(), problem }];
        return itemsAt(value, path.slice(keys.length)).map((item) =>
          isObject(item)
            ? { line: next(), values: flattenFeature(item, spatialReference) }
            : { line: next(), problem: 'it is not a JSON object' },
        );
      };
      const pieces = text(onProgress);
      for await (const parts of isLines ? lineParts(pieces) : documentParts(pieces, leadsThere, false))
        yield parts.flatMap(recordsIn);
    },
  };
}

function startsWith(path: Path, start: Path): boolean {
  return start.every((key, depth) => path[depth] === key);
}

function itemsAt(value: unknown, [key, ...rest]: Path): unknown[] {
  if (key === undefined) return [value];
  return [valueAt(value, [key]) ?? []].flat().flatMap((item) => itemsAt(item, rest));
}

/** Notes an item of the list at `path`, and those of the lists inside it. */
function collect(lists: Map<string, List>, path: Path, item: unknown): void {
  const name = path.join('\0');
  if (!lists.has(name) && lists.size < MAX_LISTS) lists.set(name, { path, tree: new ColumnTree(), count: 0 });
  const list = lists.get(name);
  if (!list || !isObject(item)) return;
  list.tree.add(flattenFeature(item));
  list.count++;

  const search = (value: unknown, keys: Path): void => {
    if (Array.isArray(value)) {
      if (value.length === 0 && path.length === 0) collect(lists, keys, undefined);
      if (isObject(value[0])) for (const inner of value) collect(lists, keys, inner);
    } else if (isObject(value) && keys.length < MAX_LIST_DEPTH) {
      for (const key in value) if (typeof value[key] === 'object') search(value[key], [...keys, key]);
    }
  };
  search(item, path);
}

function chooseList(lists: List[], { list: wanted, last, judge }: FileOptions): List | undefined {
  const ask = (some: List[], fact: string): OptionError => {
    const names = some.map(nameOf);
    const listed = names.slice(0, 20).map((name) => (name === '.' ? '"." (the top level)' : quote(name)));
    return askFor('list', names, `${fact} ${listed.join(', ')}.`);
  };
  const chosen = lists.find((each) => nameOf(each) === (wanted ?? last.list));
  if (chosen) return chosen;
  if (wanted !== undefined) throw ask(lists, `The file has no list ${quote(wanted)}. Its lists are`);

  const judged = lists.map((list) => {
    const key = list.path.at(-1) ?? '';
    const isDocument = list.path.length === 0 && list.count === 1;
    const isUsual = SHOPS_KEY.test(key) || RECORDS_KEY.test(key);
    return { ...list, ...judge(list.tree.paths()), key, isDocument, isUsual };
  });
  const possible = judged.filter(({ key }) => !OTHERS_KEY.test(key));
  const named = possible.filter(({ score }) => score > 0);
  const holds = (outer: (typeof judged)[number], inner: List): boolean =>
    !outer.isDocument && outer.path.length < inner.path.length && startsWith(inner.path, outer.path);
  // A list inside named records belongs to them, as a menu does, unless it is plainly one of shops.
  const candidates = named.filter(
    (list) => (list.isPlace && SHOPS_KEY.test(list.key)) || !named.some((outer) => holds(outer, list)),
  );
  const isApart = (list: (typeof judged)[number]): boolean =>
    !named.some((other) => holds(other, list) || holds(list, other));
  const nameless = possible.filter((list) => list.isPlace && !list.isDocument && isApart(list));
  const longest = (some: List[]): List[] => some.toSorted((a, b) => b.count - a.count).slice(0, 1);
  const fromLikeliest = [
    candidates.filter(({ isPlace, isDocument }) => isPlace && !isDocument),
    candidates.filter(({ isPlace }) => isPlace),
    nameless.length > 0 ? [...nameless, ...candidates.filter(({ isDocument }) => !isDocument)] : [],
    candidates.filter(({ isUsual }) => isUsual),
    candidates.filter(({ path, isDocument }) => path.length === 0 && !isDocument),
    // This gives no shops, but the right message: that the list is empty, or which columns it has.
    longest(judged.filter(({ isUsual }) => isUsual)),
    candidates.filter(({ isDocument }) => isDocument),
    candidates,
    longest(judged),
  ];
  const best = fromLikeliest.find((some) => some.length > 0) ?? [];
  if (best.length > 1) throw ask(best, 'Several lists could hold the shops:');
  return best[0];
}
