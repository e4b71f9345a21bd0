import { ApolloServerErrorCode, unwrapResolverError } from '@apollo/server/errors';
import type { GraphQLError, GraphQLFormattedError } from 'graphql';
import { hasTooManyTokens } from './execution/document.js';
import { INTERNAL, type InternalErrors } from './internal-errors.js';
import { LIMITS } from './limits.js';

/** graphql-js quotes the request in some messages, and lists every pair of fields that conflict. */
const MAX_MESSAGE_LENGTH = 1000;

/** Gives every error a code, and lets out no detail of one that is our fault. */
export function formatError(
  whole: GraphQLFormattedError,
  error: unknown,
  internalErrors: InternalErrors,
): GraphQLFormattedError {
  const formatted = shortened(whole);
  const { code, limit, fields } = formatted.extensions ?? {};
  const { source, extensions } = error as Partial<GraphQLError>;
  const asBadInput = (details: object): GraphQLFormattedError => ({
    ...formatted,
    extensions: { code: 'BAD_USER_INPUT', ...details },
  });

  if (limit && code !== 'RATE_LIMITED') return asBadInput(fields ? { limit, fields } : { limit });
  if (code === ApolloServerErrorCode.GRAPHQL_PARSE_FAILED && source && hasTooManyTokens(source))
    return asBadInput({ limit: 'tokens' });
  if (code !== INTERNAL.extensions.code) return formatted;
  // Apollo gives a malformed persisted query a status, but no code.
  if ((extensions?.http as { status?: number } | undefined)?.status === 400) return asBadInput({});
  internalErrors.report(unwrapResolverError(error), { path: formatted.path });
  return { ...formatted, ...INTERNAL };
}

function shortened(error: GraphQLFormattedError): GraphQLFormattedError {
  const { message, locations } = error;
  return {
    ...error,
    message: message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH)}…` : message,
    ...(locations && { locations: locations.slice(0, LIMITS.repeats) }),
  };
}
