import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { BreakwaterError } from '../base/errors.js';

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
