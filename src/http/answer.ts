import { hash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { HTTPGraphQLResponse } from '@apollo/server';
import { isStaff } from '../graphql/access.js';
import type { Context } from '../graphql/context.js';
import { toByteString } from '../graphql/execution/byte-string.js';

/** A complete response to a GraphQL request, ready to be sent any number of times. */
export interface Answer {
  readonly status: number;
  /** Names and values in turn. The body's length and encoding come first. */
  readonly headers: string[];
  /** A byte string. */
  readonly body: string;
  readonly etag: string | undefined;
  /** Whether it is plain, and large enough to compress. */
  readonly compressible: boolean;
  /** Whether others may be given it: a verified, error-free answer to queries alone, that is the same for all who are not staff. */
  readonly shareable: boolean;
  readonly askedIds: number;
  readonly missingIds: number;
}

/** Everything that can change the answer to a GET, apart from its URL. */
const VARY = 'accept, authorization, origin, accept-encoding';
/** A usual page of 20 shops is smaller. gzip would save it no round trip, and add much to its cost. */
const MIN_COMPRESSED_BYTES = 4096;

export interface Revalidation {
  /** Seconds for which a shared cache may skip it. */
  maxAge: number;
  authorized: boolean;
}

/** Adds status and caching headers to Apollo's response. With `revalidation` a cacheable answer gets an ETag. */
export function toAnswer(
  response: HTTPGraphQLResponse,
  { tally, reads, viewer }: Context,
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
    status === 200 &&
    tally.succeeded === tally.operations &&
    !tally.mutates &&
    !reads.degraded &&
    !tally.isMakeshift;
  const etag = cacheable && revalidation ? etagOf(headers.get('content-type'), body) : undefined;
  const shareable = cacheable && !isStaff(viewer) && !tally.namesViewer;
  if (etag && revalidation) {
    headers.set('etag', etag).set('vary', VARY).set('cache-control', cacheControl(revalidation, shareable));
  } else if (!cacheable && !headers.has('cache-control')) headers.set('cache-control', 'no-store');

  const compressible = body.length >= MIN_COMPRESSED_BYTES;
  if (compressible && !etag) headers.set('vary', 'accept-encoding');

  const missingIds = tally.absentIds.size + tally.malformedIds;
  const flat = ['content-length', String(body.length)];
  for (const [name, value] of headers) flat.push(name, value);
  return {
    status,
    headers: flat,
    body,
    etag,
    compressible,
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
  if (isUnchanged(req, etag)) {
    res.writeHead(304, withoutBodyHeaders(headers)).end();
    return;
  }
  // `end(body)` would add an empty chunk, and two chunks take a slower way to the socket than one.
  res.writeHead(status, headers).cork();
  res.write(body, 'latin1');
  res.uncork();
  res.end();
}

/** Whether the client has the answer with this tag. It may send the tag as a weak one, and among others. */
export function isUnchanged(req: IncomingMessage, etag: string | undefined): boolean {
  return etag !== undefined && req.headers['if-none-match']?.includes(etag) === true;
}

export function withoutBodyHeaders(headers: string[]): string[] {
  return headers.slice(headers[2] === 'content-encoding' ? 4 : 2);
}

/** Made from the content alone, so that every node gives the same one. */
function etagOf(type: string | undefined, body: string): string {
  return `"${hash('sha256', type + body, 'base64url').slice(0, 27)}"`;
}

function cacheControl({ maxAge, authorized }: Revalidation, shareable: boolean): string {
  if (authorized || !shareable) return 'private, no-cache';
  return maxAge > 0 ? `public, max-age=${maxAge}` : 'no-cache';
}
