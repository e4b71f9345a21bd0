import { hash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { HTTPGraphQLResponse } from '@apollo/server';
import { isShared } from '../graphql/access.js';
import type { Context } from '../graphql/context.js';
import { toByteString } from '../graphql/execution/byte-string.js';

/** A complete response to a GraphQL request, ready to be sent any number of times. */
export interface Answer {
  readonly status: number;
  /** Names and values in turn. */
  readonly headers: string[];
  /** A byte string. */
  readonly body: string;
  readonly etag: string | undefined;
  /** Whether others may be given it: a verified, error-free answer to queries alone, for a shared audience. */
  readonly shareable: boolean;
  readonly askedIds: number;
  readonly missingIds: number;
}

/** Everything that can change the answer to a GET, apart from its URL. */
const VARY = 'accept, authorization, origin';

export interface Revalidation {
  /** Seconds for which a shared cache may skip it. */
  maxAge: number;
  authorized: boolean;
}

/** Adds status and caching headers to Apollo's response. With `revalidation` a cacheable answer gets an ETag. */
export function toAnswer(
  response: HTTPGraphQLResponse,
  { tally, reads, audience }: Context,
  revalidation: Revalidation | undefined,
): Answer {
  const { headers } = response;
  const text = response.body.kind === 'complete' ? response.body.string : '';
  // Sandbox's page is the one body that is not a byte string yet.
  const body = headers.get('content-type') === 'text/html' ? toByteString(text) : text;
  let status = response.status ?? 200;
  // An error status would invite a retry of the writes that did commit.
  if (tally.refusal && !tally.wrote) status = tally.refusal.code === 'RATE_LIMITED' ? 429 : 503;
  if (tally.refusal) headers.set('retry-after', String(tally.refusal.retryAfter));

  const cacheable =
    status === 200 && tally.succeeded === tally.operations && !tally.mutates && !reads.degraded;
  const etag = cacheable && revalidation ? etagOf(headers.get('content-type'), body) : undefined;
  const shareable = cacheable && isShared(audience);
  if (etag && revalidation) {
    headers.set('etag', etag).set('vary', VARY).set('cache-control', cacheControl(revalidation, shareable));
  } else if (!cacheable && !headers.has('cache-control')) headers.set('cache-control', 'no-store');

  const missingIds = tally.absentIds.size + tally.malformedIds;
  const flat = ['content-length', String(body.length)];
  for (const [name, value] of headers) flat.push(name, value);
  return {
    status,
    headers: flat,
    body,
    etag,
    shareable,
    askedIds: tally.foundIds + missingIds,
    missingIds,
  };
}

export function sendAnswer(
  req: IncomingMessage,
  res: ServerResponse,
  { status, headers, body, etag }: Answer,
): void {
  // A proxy that compresses makes the tag weak, and a client may send several.
  if (etag && req.headers['if-none-match']?.includes(etag)) {
    res.writeHead(304, headers.slice(2)).end();
    return;
  }
  // `end(body)` would add an empty chunk, and two chunks take a slower way to the socket than one.
  res.writeHead(status, headers).cork();
  res.write(body, 'latin1');
  res.uncork();
  res.end();
}

/** Made from the content alone, so that every node gives the same one. */
function etagOf(type: string | undefined, body: string): string {
  return `"${hash('sha256', type + body, 'base64url').slice(0, 27)}"`;
}

function cacheControl({ maxAge, authorized }: Revalidation, shareable: boolean): string {
  if (authorized || !shareable) return 'private, no-cache';
  return maxAge > 0 ? `public, max-age=${maxAge}` : 'no-cache';
}
