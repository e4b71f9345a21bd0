import { Tokenizer, TokenParser, type TokenParserOptions } from '@streamparser/json';

/** A long integer is usually an id, and rounding could make two of them one. It is kept as text. */
class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    const value = Number(text);
    return (/^-?\d+$/.test(text) && !Number.isSafeInteger(value) ? text : value) as number;
  }
}

/** A parser that is written to in pieces, and calls `onValue` for each value on one of the paths. */
export function jsonStream(
  options: TokenParserOptions,
  onValue: TokenParser['onValue'],
): { write(text: string): void; end(): void } {
  const tokenizer = new ExactTokenizer();
  const parser = new TokenParser(options);
  tokenizer.onToken = (token) => parser.write(token);
  parser.onValue = onValue;
  return {
    write: (text) => tokenizer.write(text),
    end() {
      tokenizer.end();
      if (!parser.isEnded) parser.end();
    },
  };
}

export function parseExactJson(text: string): unknown {
  let parsed: unknown = JSON.parse(text);
  if (!/[:,[]\s*-?\d{16}/.test(text)) return parsed;
  const stream = jsonStream({ paths: ['$'] }, ({ value }) => {
    parsed = value;
  });
  stream.write(text);
  stream.end();
  return parsed;
}
