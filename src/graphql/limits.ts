export const LIMITS = {
  bodyBytes: 2 ** 20,
  operations: 50,
  tokens: 5000,
  depth: 20,
  /** Fields and fragments in one document, with its fragments expanded. */
  selections: 5000,
  /** Fields merged under one response name. Validation compares each pair of them. */
  repeats: 30,
  ids: 500,
  cost: 100_000,
} as const;
