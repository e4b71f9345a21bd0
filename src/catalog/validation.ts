import { z } from 'zod';
import { BreakwaterError, badInput, quote } from '../base/errors.js';

const MAX_ATTRIBUTES_LENGTH = 65_536;
const MAX_ATTRIBUTES_DEPTH = 20;
const MAX_INT = 2 ** 31 - 1;
const UNSTORABLE = /[\0\p{Surrogate}]/u;
const UNSTORABLE_MESSAGE = 'must not hold a NUL character or half a surrogate pair';

const text = (max: number): z.ZodString =>
  z
    .string()
    .max(max, `must be at most ${max} characters long`)
    .refine((value) => !UNSTORABLE.test(value), UNSTORABLE_MESSAGE);

const between = (min: number, max: number): z.ZodNumber =>
  z.number().min(min, `must be from ${min} to ${max}`).max(max, `must be from ${min} to ${max}`);

const label = (max: number): z.ZodString => text(max).regex(/\S/, 'must not be blank');
const count = between(0, MAX_INT).int('must be a whole number');

const attributes = z.custom<Record<string, unknown>>().transform((value, context) => {
  const problem = attributesProblem(value);
  if (problem) context.addIssue(problem);
  // GraphQL literals have no prototype, which Drizzle cannot take.
  return { ...value };
});

/** The rules for each field of a shop, the same for the API and for imports. */
export const shopFields = {
  name: label(500),
  address: text(500),
  area: text(500),
  city: text(500),
  region: text(500),
  postalCode: text(500),
  country: text(500),
  latitude: between(-90, 90),
  longitude: between(-180, 180),
  phone: text(500),
  website: text(2000),
  images: z.array(text(2000)).max(50, 'must hold at most 50 addresses'),
  openHours: text(2000),
  avgPrice: z.number().min(0, 'must not be negative'),
  currency: z
    .string()
    .regex(/^[a-z]{3}$/i, 'must be a three-letter ISO 4217 code')
    .toUpperCase(),
  rating: between(0, 5),
  reviewCount: count,
  soldCount: count,
  attributes,
  // The two share an index entry, which Postgres limits to about 2,700 bytes.
  source: text(200),
  externalId: text(500),
};

export const categoryFields = {
  name: label(200),
  icon: text(2000),
  sort: between(-MAX_INT - 1, MAX_INT).int(),
};

export const MAX_CATEGORIES_PER_SHOP = 50;
export const searchText = text(200);

export function isId(value: string): boolean {
  return /^[1-9]\d{0,18}$/.test(value) && (value.length < 19 || value <= '9223372036854775807');
}

export function checkId(value: string): string {
  if (isId(value)) return value;
  throw badInput(`An id is 1 to 2^63-1 in plain decimal, but got ${quote(value)}.`);
}

/** The parsed value, or BAD_USER_INPUT that names the field and the rule it broke. */
export function check<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message, code } = result.error.issues[0] as z.core.$ZodIssue;
  const field = path.join('.');
  const problem = code === 'invalid_type' ? 'must not be null' : message;
  throw new BreakwaterError(
    'BAD_USER_INPUT',
    `${field} ${problem}.`,
    code === 'too_big' ? { limit: field } : {},
  );
}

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
