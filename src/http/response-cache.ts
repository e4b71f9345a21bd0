import type { IncomingMessage } from 'node:http';
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { RepeatDetector } from '../base/repeat-detector.js';
import type { Cache, Receipt } from '../cache/index.js';
import type { Answer } from './answer.js';
import { gzipNow, wantsGzip } from './compression.js';

const MAX_REQUEST_BYTES = 4096;
/** V8 hashes a longer string by its length alone, so a Map of them would be a list. */
const MAX_TEXT_LENGTH = 16_383;
const MAX_RESPONSE_BYTES = 32_768;
const OVERHEAD_BYTES = 500;

interface Kept {
  readonly answer: Answer;
  /** Added when a client first wants it. */
  readonly gzipped?: Answer;
  readonly receipt: Receipt;
}

/**
 * All of a request that Apollo reads, unless it is too long to keep. A hit is therefore a request that has
 * passed its CSRF check and its content negotiation before.
 */
export function requestText({ method, url, headers }: IncomingMessage, body: Buffer): string | undefined {
  if (body.length > MAX_REQUEST_BYTES) return undefined;
  const preflighted = headers['apollo-require-preflight'] || headers['x-apollo-operation-name'] ? 'p' : '';
  const authorized = headers.authorization === undefined ? '' : 'a';
  // No header holds a line break or a NUL.
  const types = `${headers.accept ?? '\0'}\n${headers['content-type'] ?? '\0'}`;
  const text = `${method}${preflighted}${authorized}${url}\n${types}\n${body.toString('latin1')}`;
  return text.length > MAX_TEXT_LENGTH ? undefined : text;
}

/** Whole responses to requests that repeat, checked on each use against every key they read. */
export class ResponseCache {
  hits = 0;
  private readonly responses: LRUCache<string, Kept>;
  private readonly misses: RepeatDetector;

  constructor(
    private readonly cache: Cache,
    maxBytes: number,
  ) {
    this.misses = new RepeatDetector(maxBytes);
    this.responses = new LRUCache({
      maxSize: maxBytes,
      sizeCalculation: ({ answer, gzipped, receipt }, request) =>
        request.length + answer.body.length + (gzipped?.body.length ?? 0) + receipt.bytes + OVERHEAD_BYTES,
    });
  }

  /** The answer, in the encoding that `req` prefers. */
  get(request: string, req: IncomingMessage): Answer | undefined {
    const kept = this.responses.get(request);
    if (!kept || !this.cache.isCurrent(kept.receipt)) return undefined;
    this.hits++;
    if (!wantsGzip(req, kept.answer)) return kept.answer;
    if (kept.gzipped) return kept.gzipped;
    const gzipped = gzipNow(kept.answer);
    this.responses.set(request, { ...kept, gzipped });
    return gzipped;
  }

  /** Keeps a response only when its request comes again, which a search from a visitor's position never does. */
  offer(request: string, answer: Answer, receipt: Receipt): void {
    if (answer.body.length > MAX_RESPONSE_BYTES || !this.misses.isRepeat(crc32(request))) return;
    this.responses.set(flatten(request), { answer: { ...answer, body: flatten(answer.body) }, receipt });
  }
}

/** V8 keeps joined text as a tree of its pieces, which takes more memory, and which every use would walk. */
function flatten(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString('latin1');
}
