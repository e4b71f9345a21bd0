import { GraphQLScalarType, Kind } from 'graphql';
import { z } from 'zod';
import { badInput } from '../base/errors.js';

/** With seconds or without. */
const instant = z.iso.datetime({ offset: true }).or(z.iso.datetime({ offset: true, precision: -1 }));

/** A time with no offset is refused, since it would mean something else on each server. */
function parse(value: unknown): Date {
  if (instant.safeParse(value).success) return new Date(value as string);
  throw badInput('A DateTime has a date, a time and Z or an offset, such as "2026-01-31T09:30:00Z".');
}

export const DateTime = new GraphQLScalarType({
  name: 'DateTime',
  serialize: (date) => (date as Date).toISOString(),
  parseValue: parse,
  parseLiteral: (node) => parse(node.kind === Kind.STRING ? node.value : undefined),
});
