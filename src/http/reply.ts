import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { BreakwaterError, ErrorCode } from '../base/errors.js';

export const JSON_TYPE = 'application/json; charset=utf-8';

export function reply(
  res: ServerResponse,
  status: number,
  type: string,
  body: string,
  headers: OutgoingHttpHeaders = {},
): void {
  res.writeHead(status, {
    'content-type': type,
    'content-length': Buffer.byteLength(body),
    'cache-control': 'no-store',
    ...headers,
  });
  res.end(body);
}

const STATUSES: Record<ErrorCode, number> = {
  BAD_USER_INPUT: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  CURSOR_EXPIRED: 410,
  RATE_LIMITED: 429,
  OVERLOADED: 503,
  UNAVAILABLE: 503,
  CANCELLED: 409,
  OUTCOME_UNKNOWN: 500,
};

/** The status with which an error refuses a whole request. */
export function statusOf({ code, extensions }: BreakwaterError): number {
  return extensions.limit === 'body' ? 413 : STATUSES[code];
}

/** Refuses a whole request, in the form of a GraphQL error. */
export function refuse(
  res: ServerResponse,
  status: number,
  {
    message,
    extensions,
  }: Pick<BreakwaterError, 'message'> & { extensions: { code: string; retryAfter?: number } },
): void {
  const headers: OutgoingHttpHeaders = {};
  if (extensions.retryAfter) headers['retry-after'] = String(extensions.retryAfter);
  if (status === 401) headers['www-authenticate'] = 'Bearer';
  reply(res, status, JSON_TYPE, JSON.stringify({ errors: [{ message, extensions }] }), headers);
}
