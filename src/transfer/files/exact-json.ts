import { Tokenizer, TokenParser, TokenType } from '@streamparser/json';

const MAX_DEPTH = 100;

/** A long integer is usually an id, and rounding could make two of them one. It is kept as text. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    const value = Number(text);
    return (/^-?\d+$/.test(text) && !Number.isSafeInteger(value) ? text : value) as number;
  }
}

export interface JsonStream {
  write(text: string): void;
  end(): void;
  /** The byte at which an error of `write` was found. */
  offsetOf(error: Error): number;
}

/** A parser of one or more documents that is written to in pieces. `onValue` gets each value as it ends. */
export function jsonStream(onValue: TokenParser['onValue']): JsonStream {
  const tokenizer = new ExactTokenizer();
  const parser = new TokenParser({ separator: '' });
  let [depth, offset] = [0, 0];
  tokenizer.onToken = (parsed) => {
    const { token } = parsed;
    offset = parsed.offset;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    else if ((token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) && ++depth > MAX_DEPTH)
      throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
    parser.write(parsed);
  };
  parser.onValue = onValue;
  return {
    write: (text) => tokenizer.write(text),
    offsetOf: ({ message }) => Number(/absolute position "(\d+)"/.exec(message)?.[1] ?? offset),
    end() {
      tokenizer.end();
      if (!parser.isEnded) parser.end();
    },
  };
}

export function parseExactJson(text: string): unknown {
  let parsed: unknown = JSON.parse(text);
  if (!/[:,[]\s*-?\d{16}/.test(text)) return parsed;
  const stream = jsonStream(({ value }) => {
    parsed = value;
  });
  stream.write(text);
  stream.end();
  return parsed;
}
