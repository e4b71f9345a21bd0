import type { IncomingMessage } from 'node:http';
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { RepeatDetector } from '../base/repeat-detector.js';
import type { Cache, Receipt } from '../cache/index.js';
import type { Answer } from './answer.js';
import { gzipNow, wantsGzip } from './compression.js';

const MAX_REQUEST_BYTES = 4096;
const MAX_RESPONSE_BYTES = 32_768;
const OVERHEAD_BYTES = 500;

/**
 * All of a request that Apollo reads. A hit is therefore a request that has passed its CSRF
 * check and its content negotiation before.
 */
export interface RequestKey {
  readonly head: string;
  readonly body: string;
  /** A Map is several times quicker with a small integer than with a long string. */
  readonly hash: number;
}

interface Kept extends Omit<RequestKey, 'hash'> {
  readonly answer: Answer;
  /** Added when a client first wants it. */
  readonly gzipped?: Answer;
  readonly receipt: Receipt;
}

/** Whole responses to requests that repeat, checked on each use against every key they read. */
export class ResponseCache {
  hits = 0;
  private readonly responses: LRUCache<number, Kept>;
  private readonly misses: RepeatDetector;
  /** Most requests have the head of the one before. */
  private last = { head: '', checksum: 0 };

  constructor(
    private readonly cache: Cache,
    maxBytes: number,
  ) {
    this.misses = new RepeatDetector(maxBytes);
    this.responses = new LRUCache({
      maxSize: maxBytes,
      sizeCalculation: ({ head, body, answer, gzipped, receipt }) =>
        head.length +
        body.length +
        answer.body.length +
        (gzipped?.body.length ?? 0) +
        receipt.bytes +
        OVERHEAD_BYTES,
    });
  }

  keyOf({ method, url, headers }: IncomingMessage, body: Buffer): RequestKey | undefined {
    if (body.length > MAX_REQUEST_BYTES) return undefined;
    const preflighted = headers['apollo-require-preflight'] || headers['x-apollo-operation-name'] ? 'p' : '';
    const authorized = headers.authorization === undefined ? '' : 'a';
    // No header holds a line break or a NUL.
    const head = `${method}${preflighted}${authorized}${url}\n${headers.accept ?? '\0'}\n${headers['content-type'] ?? '\0'}`;
    if (head !== this.last.head) this.last = { head, checksum: crc32(head) };
    return {
      head: this.last.head,
      body: body.toString('latin1'),
      hash: crc32(body, this.last.checksum) >>> 2,
    };
  }

  /** The answer, in the encoding that `req` prefers. */
  get({ head, body, hash }: RequestKey, req: IncomingMessage): Answer | undefined {
    const kept = this.responses.get(hash);
    if (kept?.body !== body || kept.head !== head || !this.cache.isCurrent(kept.receipt)) return undefined;
    this.hits++;
    if (!wantsGzip(req, kept.answer)) return kept.answer;
    if (kept.gzipped) return kept.gzipped;
    const gzipped = gzipNow(kept.answer);
    this.responses.set(hash, { ...kept, gzipped });
    return gzipped;
  }

  /** Keeps a response only when its request comes again, which a search from a visitor's position never does. */
  offer({ head, body, hash }: RequestKey, answer: Answer, receipt: Receipt): void {
    if (answer.body.length > MAX_RESPONSE_BYTES || !this.misses.isRepeat(hash)) return;
    this.responses.set(hash, { head, body, answer, receipt });
  }
}
