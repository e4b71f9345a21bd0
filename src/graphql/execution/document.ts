import { type DocumentNode, Lexer, type Source, type Token, TokenKind } from 'graphql';
import { LIMITS } from '../limits.js';

const BYTES_PER_TOKEN = 300;
const sizes = new WeakMap<DocumentNode, number>();

/** Comments included. */
export function* tokensOf(document: DocumentNode): Generator<Token> {
  for (let token = document.loc?.startToken ?? null; token; token = token.next) yield token;
}

/** A parsed document keeps every token, and takes far more room than its text. */
export function documentBytes(document: DocumentNode): number {
  let bytes = sizes.get(document);
  if (bytes === undefined) {
    bytes = (document.loc?.source.body.length ?? 0) * 2 + [...tokensOf(document)].length * BYTES_PER_TOKEN;
    sizes.set(document, bytes);
  }
  return bytes;
}

/** For the scheduler. Validation takes most of it, and grows with the tokens, of which there is a limit. */
export function parsingWork(text: string): number {
  return Math.min(text.length, LIMITS.tokens * 2) * 3 + text.length / 20;
}

/** The parser reports this as it does any syntax error. */
export function hasTooManyTokens(source: Source): boolean {
  const lexer = Object.assign(new Lexer(source), { _maxComments: LIMITS.comments });
  try {
    for (let count = 0; count <= LIMITS.tokens; count++)
      if (lexer.advance().kind === TokenKind.EOF) return false;
    return true;
  } catch {
    return false;
  }
}
