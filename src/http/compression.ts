import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { createGzip, gzipSync } from 'node:zlib';
import { bulkhead } from 'cockatiel';
import Negotiator from 'negotiator';
import { type Answer, isUnchanged, withoutBodyHeaders } from './answer.js';

/** Level 6 makes a page of shops a tenth smaller, in twice the time. Brotli does no better in the same time. */
const GZIP = { level: 2 };
/** This much takes under a millisecond, which is less than handing it to another thread costs. */
const MAX_BYTES_AT_ONCE = 131_072;
const SLICE_BYTES = 65_536;

/** Half of Node's thread pool. The answers that wait for it are bounded by the memory for requests. */
const threads = bulkhead(2, Number.POSITIVE_INFINITY);

/** Most requests have the header of the one before. */
let last = { header: '', prefersGzip: false };

/** Whether this client should get this answer compressed. */
export function wantsGzip(req: IncomingMessage, answer: Answer): boolean {
  return answer.compressible && prefersGzip(req);
}

export function prefersGzip(req: IncomingMessage): boolean {
  const header = req.headers['accept-encoding'];
  if (header === undefined) return false;
  if (header !== last.header)
    last = { header, prefersGzip: new Negotiator(req).encoding(['gzip', 'identity']) === 'gzip' };
  return last.prefersGzip;
}

/** For an answer that is small enough to compress on the event loop. */
export function gzipNow(answer: Answer): Answer {
  return withGzipBody(answer, gzipSync(Buffer.from(answer.body, 'latin1'), GZIP).toString('latin1'));
}

/** A large answer is compressed on another thread. */
export function gzip(req: IncomingMessage, answer: Answer): Answer | Promise<Answer> {
  // A 304 has no body.
  if (isUnchanged(req, gzipEtagOf(answer))) return withGzipBody(answer, '');
  return answer.body.length <= MAX_BYTES_AT_ONCE ? gzipNow(answer) : threads.execute(() => gzipAside(answer));
}

async function gzipAside(answer: Answer): Promise<Answer> {
  let body = '';
  const slices = Readable.from(slicesOf(answer.body), { objectMode: false });
  for await (const chunk of slices.pipe(createGzip(GZIP))) body += chunk.toString('latin1');
  return withGzipBody(answer, body);
}

/** Made one at a time, so that there is never a second copy of the whole. */
function* slicesOf(bytes: string): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += SLICE_BYTES)
    yield Buffer.from(bytes.slice(start, start + SLICE_BYTES), 'latin1');
}

/** Each encoding of an answer needs a tag of its own. */
function gzipEtagOf({ etag }: Answer): string | undefined {
  return etag && `${etag.slice(0, -1)}-gzip"`;
}

function withGzipBody(answer: Answer, body: string): Answer {
  const etag = gzipEtagOf(answer);
  // The tag is weak, since two versions of zlib may give different bytes.
  const others = withoutBodyHeaders(answer.headers).map((text) =>
    text === answer.etag ? `W/${etag}` : text,
  );
  const headers = ['content-length', String(body.length), 'content-encoding', 'gzip', ...others];
  return { ...answer, headers, body, etag, compressible: false };
}
