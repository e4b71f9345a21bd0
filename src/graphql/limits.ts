import { overLimit } from '../base/errors.js';

export const LIMITS = {
  bodyBytes: 2 ** 20,
  operations: 50,
  tokens: 5000,
  /** They are not tokens to the parser, yet take as much memory. */
  comments: 5000,
  /** An alias is repeated in every object of a list. */
  nameLength: 256,
  depth: 20,
  /** Fields and fragments in one document, with its fragments expanded. */
  selections: 5000,
  /** Fields merged under one response name. Validation compares each pair of them. */
  repeats: 30,
  ids: 500,
  cost: 100_000,
  answerBytes: 16 * 2 ** 20,
  /** Cost guesses how long some lists are. This counts the values that are really written. */
  values: 300_000,
  /** Errors of fields in one request: enough for each id of one full list. */
  errors: 500,
  /** Errors reported for an invalid document, or for invalid variables. */
  mistakes: 10,
} as const;

export function checkIdCount({ length }: readonly unknown[], argument: string = 'ids'): void {
  if (length > LIMITS.ids)
    throw overLimit('ids', `${argument} must hold at most ${LIMITS.ids} ids, but has ${length}.`);
}

/** A list past its limit costs as much as one at the limit, so that its resolver can name that limit. */
export function idCount({ length }: readonly unknown[]): number {
  return Math.min(length, LIMITS.ids);
}
