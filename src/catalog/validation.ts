import type { z } from 'zod';
import { BreakwaterError, badInput, type ErrorDetails, quote } from '../base/errors.js';
import { partOfEach } from './field.js';
import { between, label, MAX_INT, textUpTo } from './rules.js';
import { SHOP_FIELDS } from './shop-fields.js';

/** A list can have a problem for each item. */
const MAX_PROBLEMS = 100;

/** The rule for each field of a shop, the same for the API and for imports. */
export const shopFields = partOfEach(SHOP_FIELDS, 'rule');

export const categoryFields = {
  name: label(200),
  icon: textUpTo(2000),
  sort: between(-MAX_INT - 1, MAX_INT).int(),
};

export const searchText = textUpTo(200);

export function isId(value: string): boolean {
  return /^[1-9]\d{0,18}$/.test(value) && (value.length < 19 || value <= '9223372036854775807');
}

export function checkId(value: string): string {
  if (isId(value)) return value;
  throw badInput(`An id is 1 to 2^63-1 in plain decimal, but got ${quote(value)}.`);
}

/** The parsed value, or BAD_USER_INPUT that names the field and the rule it broke. */
export function check<T>(schema: z.ZodType<T>, value: unknown, name?: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw refusal(result.error, name);
}

/** The same for what a form sends. The error also lists every wrong field. */
export function checkInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const fields: Record<string, string> = {};
  for (const issue of result.error.issues.slice(0, MAX_PROBLEMS))
    fields[issue.path.join('.')] ??= `It ${problemOf(issue)}.`;
  throw refusal(result.error, undefined, { fields });
}

function refusal(
  { issues }: z.ZodError,
  name: string | undefined,
  details: ErrorDetails = {},
): BreakwaterError {
  const issue = issues[0] as z.core.$ZodIssue;
  const field = (name ? [name, ...issue.path] : issue.path).join('.');
  const limit = issue.code === 'too_big' && { limit: field };
  return new BreakwaterError('BAD_USER_INPUT', `${field} ${problemOf(issue)}.`, { ...limit, ...details });
}

function problemOf({ code, message }: z.core.$ZodIssue): string {
  return code === 'invalid_type' ? 'must not be null' : message;
}
