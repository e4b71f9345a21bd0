import type { IncomingMessage } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { Cache, Receipt } from '../cache/index.js';
import type { Answer } from './answer.js';
import { Doorkeeper } from './doorkeeper.js';

const MAX_REQUEST_BYTES = 4096;
const MAX_RESPONSE_LENGTH = 32_768;
/** While there is room, one this small is kept at first sight. */
const SMALL_RESPONSE_LENGTH = 1024;
const OVERHEAD_BYTES = 500;

/** Whole responses to requests that repeat, checked on each use against every key they read. */
export class ResponseCache {
  hits = 0;
  private readonly responses: LRUCache<string, { answer: Answer; receipt: Receipt }>;
  private readonly doorkeeper = new Doorkeeper();

  constructor(
    private readonly cache: Cache,
    maxBytes: number,
  ) {
    this.responses = new LRUCache({
      maxSize: maxBytes,
      sizeCalculation: ({ answer, receipt }, key) =>
        key.length + answer.body.length + receipt.bytes + OVERHEAD_BYTES,
    });
  }

  /**
   * Holds all of a request that Apollo reads, so a hit is a request that has passed its CSRF
   * check and content negotiation before. No header can contain the separator.
   */
  static keyOf({ method, url, headers }: IncomingMessage, body: Buffer): string | undefined {
    if (body.length > MAX_REQUEST_BYTES) return undefined;
    const preflight = `${headers['apollo-require-preflight'] ? 1 : 0}${headers['x-apollo-operation-name'] ? 1 : 0}`;
    const authorized = headers.authorization === undefined ? 0 : 1;
    const types = `${marked(headers.accept)}\n${marked(headers['content-type'])}`;
    return `${method} ${url} ${preflight}${authorized}\n${types}\n${body.toString('latin1')}`;
  }

  get(key: string): Answer | undefined {
    const kept = this.responses.get(key);
    if (!kept || !this.cache.isCurrent(kept.receipt)) return undefined;
    this.hits++;
    return kept.answer;
  }

  offer(key: string, answer: Answer, receipt: Receipt): void {
    if (answer.body.length > MAX_RESPONSE_LENGTH) return;
    const isCheap =
      answer.body.length <= SMALL_RESPONSE_LENGTH &&
      this.responses.calculatedSize < this.responses.maxSize * 0.9;
    if (isCheap || this.doorkeeper.hasSeen(key)) this.responses.set(key, { answer, receipt });
  }
}

/** Tells an absent header from an empty one. */
function marked(header: string | undefined): string {
  return header ?? '\0';
}
