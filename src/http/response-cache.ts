import type { IncomingMessage } from 'node:http';
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { Sightings } from '../base/sightings.js';
import type { Cache, Receipt } from '../cache/index.js';
import { flatten } from '../graphql/execution/byte-string.js';
import type { Answer } from './answer.js';

const MAX_REQUEST_BYTES = 4096;
const MAX_RESPONSE_BYTES = 32_768;
const OVERHEAD_BYTES = 500;

interface Kept {
  readonly answer: Answer;
  readonly receipt: Receipt;
}

/** Whole responses to requests that repeat, checked on each use against every key they read. */
export class ResponseCache {
  hits = 0;
  private readonly responses: LRUCache<string, Kept>;
  private readonly misses: Sightings;

  constructor(
    private readonly cache: Cache,
    maxBytes: number,
  ) {
    this.misses = new Sightings(maxBytes);
    this.responses = new LRUCache({
      maxSize: maxBytes,
      sizeCalculation: ({ answer, receipt }, key) =>
        key.length + answer.body.length + receipt.bytes + OVERHEAD_BYTES,
    });
  }

  /**
   * All of a request that Apollo reads. A hit is therefore a request that has passed its CSRF
   * check and its content negotiation before.
   */
  keyOf({ method, url, headers }: IncomingMessage, body: Buffer): string | undefined {
    if (body.length > MAX_REQUEST_BYTES) return undefined;
    const preflighted = headers['apollo-require-preflight'] || headers['x-apollo-operation-name'] ? 'p' : '';
    const authorized = headers.authorization === undefined ? '' : 'a';
    // No header holds a line break or a NUL.
    const head = `${method}${preflighted}${authorized}${url}\n${headers.accept ?? '\0'}\n${headers['content-type'] ?? '\0'}`;
    return `${head}\n${body.toString('latin1')}`;
  }

  get(key: string): Answer | undefined {
    const kept = this.responses.get(key);
    if (!kept || !this.cache.isCurrent(kept.receipt)) return undefined;
    this.hits++;
    return kept.answer;
  }

  /** Keeps a response only when its request comes again, which a search from a visitor's position never does. */
  offer(key: string, answer: Answer, receipt: Receipt): void {
    if (answer.body.length > MAX_RESPONSE_BYTES || !this.misses.isRepeat(crc32(key))) return;
    this.responses.set(key, { answer: { ...answer, body: flatten(answer.body) }, receipt });
  }
}
