import { badInput, quote } from '../../base/errors.js';
import { jsonStream, parseExactJson } from './exact-json.js';
import { MAX_RECORD_LENGTH, type Path, tooLong } from './record-file.js';

/** It begins each text of a JSON sequence. JSON itself never holds one. */
const RECORD_SEPARATOR = '\x1e';

/** A piece of a JSON file that is small enough to hold: a line, a document, or an item of one of its lists. */
export interface Part {
  /** The keys that lead to its list. */
  readonly path: Path;
  readonly value?: unknown;
  readonly line?: number;
  readonly problem?: string;
}

export async function* lineParts(text: AsyncIterable<string>): AsyncGenerator<Part[]> {
  let [line, rest] = [0, ''];
  const parse = (content: string): Part[] => {
    const json = content.replace(RECORD_SEPARATOR, '');
    line++;
    try {
      return json.trim() === '' ? [] : [{ path: [], line, value: parseExactJson(json) }];
    } catch (error) {
      return [{ path: [], line, problem: `it is not JSON: ${(error as Error).message}` }];
    }
  };
  for await (const piece of text) {
    // A last CR may be half of a line end.
    const lines = (rest + piece).split(/\r?\n|\r(?!$)/);
    rest = lines.pop() as string;
    yield lines.flatMap(parse);
    if (rest.length > MAX_RECORD_LENGTH) throw tooLong(`Line ${line + 1}`);
  }
  yield parse(rest);
}

/**
 * The items of each outermost list that `splits` accepts, and then what is left of their document.
 * With `keepsFirst` such a list is left with its first item, and otherwise with none.
 */
export async function* documentParts(
  text: AsyncIterable<string>,
  splits: (path: Path) => boolean,
  keepsFirst: boolean,
): AsyncGenerator<Part[]> {
  const parts: Part[] = [];
  const stream = jsonStream(({ value, key, parent, stack }) => {
    if (stack.length === 0 && !Array.isArray(value)) parts.push({ path: [], value });
    if (!Array.isArray(parent) || stack.some((outer) => Array.isArray(outer.value))) return;
    const path = stack.slice(1).map((outer) => String(outer.key));
    if (!splits(path)) return;
    parts.push({ path, value });
    if (!keepsFirst || key !== 0) parent.pop();
  });

  let [line, offset, unfinished] = [1, 0, 0];
  for await (const piece of text) {
    try {
      stream.write(piece.replaceAll(RECORD_SEPARATOR, ' '));
    } catch (error) {
      throw notJson(error as Error, Buffer.from(piece), stream.offsetOf(error as Error) - offset, line);
    }
    line += lineEndsIn(piece);
    offset += Buffer.byteLength(piece);
    unfinished = parts.some(({ value }) => typeof value === 'object') ? 0 : unfinished + piece.length;
    if (unfinished > MAX_RECORD_LENGTH) throw tooLong(`The record at line ${line}`);
    yield parts.splice(0);
  }
  try {
    stream.end();
  } catch {
    throw badInput(`The JSON is cut off at line ${line}.`);
  }
}

function notJson({ message }: Error, piece: Buffer, offset: number, firstLine: number): Error {
  const at = Math.max(offset, 0);
  const line = firstLine + lineEndsIn(piece.toString('utf8', 0, at));
  const found = piece.toString('utf8', at, at + 20);
  const cause = /^(NaN|Infinity)/.test(found)
    ? 'write null for an unknown number'
    : message.replace(/ (at chunk|in state) .*/s, '');
  return badInput(`Line ${line} is not JSON at ${quote(found)}: ${cause}.`);
}

function lineEndsIn(text: string): number {
  return text.split('\n').length - 1;
}
