import { z } from 'zod';
import { isTimeZone } from './hours/clock.js';

export const MAX_ATTRIBUTES_LENGTH = 65_536;
const MAX_ATTRIBUTES_DEPTH = 20;
export const MAX_INT = 2 ** 31 - 1;
const UNSTORABLE = /[\0\p{Surrogate}]/u;
const UNSTORABLE_MESSAGE = 'must not hold a NUL character or half a surrogate pair';

export const textUpTo = (max: number): z.ZodString =>
  z
    .string()
    .max(max, `must be at most ${max} characters long`)
    .refine((value) => !UNSTORABLE.test(value), UNSTORABLE_MESSAGE);

export const between = (min: number, max: number): z.ZodNumber =>
  z.number().min(min, `must be from ${min} to ${max}`).max(max, `must be from ${min} to ${max}`);

export const label = (max: number): z.ZodString => textUpTo(max).regex(/\S/, 'must not be blank');
export const count = between(0, MAX_INT).int('must be a whole number');

export const timeZone = textUpTo(100).refine(isTimeZone, 'must be an IANA name, such as Europe/Paris');

export const attributes = z.custom<Record<string, unknown>>().transform((value, context) => {
  const problem = attributesProblem(value);
  if (problem) context.addIssue(problem);
  // GraphQL literals have no prototype, which Drizzle cannot take.
  return { ...value };
});

function attributesProblem(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return 'must be a JSON object';
  const problem = jsonProblem(value, MAX_ATTRIBUTES_DEPTH);
  if (problem || JSON.stringify(value).length <= MAX_ATTRIBUTES_LENGTH) return problem;
  return `must be at most ${MAX_ATTRIBUTES_LENGTH} characters long as JSON`;
}

function jsonProblem(value: unknown, depthLeft: number): string | undefined {
  if (typeof value === 'string') return UNSTORABLE.test(value) ? UNSTORABLE_MESSAGE : undefined;
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : 'must hold only finite numbers';
  if (typeof value !== 'object' || value === null) return undefined;
  if (depthLeft === 0) return `must be nested at most ${MAX_ATTRIBUTES_DEPTH} levels deep`;
  for (const [key, item] of Object.entries(value)) {
    const problem = jsonProblem(key, 0) ?? jsonProblem(item, depthLeft - 1);
    if (problem) return problem;
  }
  return undefined;
}
