import { Tokenizer, TokenParser, TokenType } from '@streamparser/json';
import { badInput, quote } from '../../base/errors.js';
import type { Pieces } from './bytes.js';
import { isLongInteger, MAX_RECORD_LENGTH, type Path, parseExactJson, tooLong } from './record-file.js';

/** It begins each text of a JSON sequence. JSON itself never holds one. */
const RECORD_SEPARATOR = '\x1e';
const MAX_DEPTH = 100;

/** A piece of a JSON file that is small enough to hold: a line, a document, or an item of one of its lists. */
export interface Part {
  /** The keys that lead to its list. */
  readonly path: Path;
  readonly value?: unknown;
  readonly line?: number;
  readonly problem?: string;
}

type Parts = AsyncGenerator<Part[]>;

export async function* lineParts(text: Pieces): Parts {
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

class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return isLongInteger(text) ? (text as unknown as number) : Number(text);
  }
}

/**
 * The items of each outermost list that `splits` accepts, and then what is left of their document.
 * With `keepsFirst` such a list is left with its first item, and otherwise with none.
 */
export async function* documentParts(
  text: Pieces,
  splits: (path: Path) => boolean,
  keepsFirst: boolean,
): Parts {
  const [tokenizer, parser, parts] = [new ExactTokenizer(), new TokenParser({ separator: '' }), [] as Part[]];
  let [depth, tokenAt, line, pieceAt, unfinished] = [0, 0, 1, 0, 0];
  tokenizer.onToken = (parsed) => {
    const { token } = parsed;
    tokenAt = parsed.offset;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    else if ((token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) && ++depth > MAX_DEPTH)
      throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
    parser.write(parsed);
  };
  parser.onValue = ({ value, key, parent, stack }) => {
    if (stack.length === 0 && !Array.isArray(value)) parts.push({ path: [], value });
    if (!Array.isArray(parent) || stack.some((outer) => Array.isArray(outer.value))) return;
    const path = stack.slice(1).map((outer) => String(outer.key));
    if (!splits(path)) return;
    parts.push({ path, value });
    if (!keepsFirst || key !== 0) parent.pop();
  };

  for await (const piece of text) {
    try {
      tokenizer.write(piece.replaceAll(RECORD_SEPARATOR, ' '));
    } catch (error) {
      const { message } = error as Error;
      const at = Math.max(Number(/absolute position "(\d+)"/.exec(message)?.[1] ?? tokenAt) - pieceAt, 0);
      throw notJson(message, Buffer.from(piece), at, line);
    }
    line += piece.split('\n').length - 1;
    pieceAt += Buffer.byteLength(piece);
    unfinished = parts.some(({ value }) => typeof value === 'object') ? 0 : unfinished + piece.length;
    if (unfinished > MAX_RECORD_LENGTH) throw tooLong(`The record at line ${line}`);
    yield parts.splice(0);
  }
  try {
    tokenizer.end();
    if (!parser.isEnded) parser.end();
  } catch {
    throw badInput(`The JSON is cut off at line ${line}.`);
  }
}

function notJson(message: string, piece: Buffer, at: number, firstLine: number): Error {
  const line = firstLine + piece.toString('utf8', 0, at).split('\n').length - 1;
  const found = piece.toString('utf8', at, at + 20);
  const cause = /^(NaN|Infinity)/.test(found) ? 'write null for an unknown number' : message;
  return badInput(
    `Line ${line} is not JSON at ${quote(found)}: ${cause.replace(/ (at chunk|in state) .*/s, '')}.`,
  );
}
