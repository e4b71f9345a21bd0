import { crc32 } from 'node:zlib';
import type { DocumentNode, GraphQLSchema } from 'graphql';
import { LRUCache } from 'lru-cache';
import { checkOptions } from '../../base/options.js';
import { RepeatDetector } from '../../base/repeat-detector.js';
import type { Cache } from '../cache.js';
import { MAX_HASHED_LENGTH } from '../keys.js';
import type { Receipt } from '../read/receipt.js';
import type { Recording } from '../read/recording.js';
import { rootFieldsOf } from './root-fields.js';

export interface ResponseCacheOptions<Context> {
  /** The fields of `Query` whose answers may be kept. An operation that has any other is always run. */
  fields: readonly string[];
  /** Who is asking, or null for the public. Requests share an answer only if this is the same. */
  session(context: Context): string | number | bigint | null;
  memoryBytes?: number;
}

export interface ResponseStats {
  /** Operations that were answered without being run. */
  readonly hits: number;
  /** Operations that could have been, and were run. */
  readonly misses: number;
}

export interface Operation<Context> {
  readonly document: DocumentNode;
  readonly operationName: string | null | undefined;
  readonly variables: unknown;
  readonly context: Context;
}

export interface Result {
  readonly data?: unknown;
  readonly errors?: readonly unknown[] | undefined;
  readonly extensions?: unknown;
}

interface Kept {
  readonly json: string;
  readonly receipt: Receipt;
}

const OPTIONS: (keyof ResponseCacheOptions<never>)[] = ['fields', 'session', 'memoryBytes'];
const DEFAULT_MEMORY_BYTES = 32 * 2 ** 20;
/** No one answer may push out more than this share of the others. */
const MAX_SHARE = 1 / 16;

/** The `data` of whole responses as JSON, each checked on every use against all that its request read. */
export class KeptResponses<Context> {
  readonly stats = { hits: 0, misses: 0 };
  private readonly fields: ReadonlySet<string>;
  private readonly responses: LRUCache<string, Kept>;
  private readonly repeats: RepeatDetector;
  /** Servers parse a text once, so a number stands for its document. It is 0 for an operation that may not be kept. */
  private readonly numbers = new WeakMap<DocumentNode, Map<string, number>>();
  private lastNumber = 0;

  constructor(
    private readonly cache: Cache<unknown>,
    private readonly options: ResponseCacheOptions<Context>,
  ) {
    checkOptions('responseCache', options, OPTIONS);
    const { fields, session, memoryBytes = DEFAULT_MEMORY_BYTES } = options;
    if (!Array.isArray(fields))
      throw new TypeError('responseCache needs "fields": the names of the fields of Query that may be kept.');
    if (typeof session !== 'function')
      throw new TypeError('responseCache needs "session": a function that says who is asking.');
    if (!(Number.isInteger(memoryBytes) && memoryBytes > 0))
      throw new TypeError(`The option "memoryBytes" must be a positive integer, but is ${memoryBytes}.`);
    this.fields = new Set(fields);
    this.responses = new LRUCache({ maxSize: memoryBytes, maxEntrySize: Math.ceil(memoryBytes * MAX_SHARE) });
    this.repeats = new RepeatDetector(memoryBytes);
  }

  checkFields(schema: GraphQLSchema): void {
    const known = schema.getQueryType()?.getFields() ?? {};
    for (const field of this.fields) {
      if (!Object.hasOwn(known, field))
        throw new TypeError(`responseCache has "${field}" among its fields, and Query has no such field.`);
    }
  }

  /** Undefined for an operation that may not be kept. */
  keyOf({ document, operationName, variables, context }: Operation<Context>): string | undefined {
    const number = this.numberOf(document, operationName ?? '');
    if (number === 0) return undefined;
    const asked = jsonOf([this.sessionOf(context), variables]);
    return asked && asked.length < MAX_HASHED_LENGTH ? number + asked : undefined;
  }

  get(key: string): string | undefined {
    const kept = this.responses.get(key);
    const json = kept && this.cache.isCurrent(kept.receipt) ? kept.json : undefined;
    this.stats[json ? 'hits' : 'misses']++;
    return json;
  }

  offer(key: string, { data, errors, extensions }: Result, { receipt }: Recording): void {
    if (!receipt || !data || errors?.length || extensions) return;
    const json = jsonOf(data);
    if (!json) return;
    const size = 2 * (key.length + json.length) + receipt.bytes;
    const hasRoom = this.responses.calculatedSize + size <= this.responses.maxSize;
    if (hasRoom || this.repeats.isRepeat(crc32(key))) this.responses.set(key, { json, receipt }, { size });
  }

  private numberOf(document: DocumentNode, operationName: string): number {
    const byName = this.numbers.get(document) ?? new Map<string, number>();
    const known = byName.get(operationName);
    if (known !== undefined) return known;
    const fields = rootFieldsOf(document, operationName);
    // A name that the document lacks is not remembered, since a client can make up any number of them.
    if (!fields) return 0;
    const number = fields.every((field) => this.fields.has(field)) ? ++this.lastNumber : 0;
    this.numbers.set(document, byName.set(operationName, number));
    return number;
  }

  /** A misspelt property is undefined for everyone, and must not make them all one session. */
  private sessionOf(context: Context): string | null {
    const session: unknown = this.options.session(context);
    if (session === null) return null;
    if (typeof session === 'string' || typeof session === 'bigint' || Number.isFinite(session))
      return String(session);
    const kind = typeof session === 'number' ? session : typeof session;
    throw new TypeError(`"session" must give a string, a number, or null for the public, but gave ${kind}.`);
  }
}

/** Undefined if it holds a bigint, which only a server with its own way of writing JSON can send. */
function jsonOf(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}
