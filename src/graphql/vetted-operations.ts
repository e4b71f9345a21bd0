import type { HTTPGraphQLRequest } from '@apollo/server';
import { LRUCache } from 'lru-cache';
import { documentBytes } from './execution/document.js';
import type { Operation } from './execution/executor.js';

const MAX_BYTES = 4 * 2 ** 20;

/** What Apollo made of a request that it accepted. None of it depends on the variables. */
export interface Vetted extends Pick<Operation, 'document' | 'queryHash' | 'operation'> {
  readonly contentType: string;
}

/**
 * Apollo's verdicts, by all of a request but its variables. Its checks take longer than the
 * rest of a read, and give the same answer each time.
 */
export class VettedOperations extends LRUCache<string, Vetted> {
  constructor() {
    super({
      maxSize: MAX_BYTES,
      sizeCalculation: ({ document }, key) => documentBytes(document) + key.length,
    });
  }

  /** Undefined for anything but a POST of one plain operation. */
  static keyOf({ method, headers, body }: HTTPGraphQLRequest): string | undefined {
    if (method !== 'POST' || !isRecord(body)) return undefined;
    const { query, operationName = null, variables = null, extensions = null } = body;
    if (typeof query !== 'string' || (variables !== null && !isRecord(variables))) return undefined;
    if (extensions !== null && (!isRecord(extensions) || 'persistedQuery' in extensions)) return undefined;
    if (operationName !== null && (typeof operationName !== 'string' || !/^\w+$/.test(operationName)))
      return undefined;

    // No header holds a line break.
    let key = '';
    for (const [name, value] of headers) key += `${name}:${value}\n`;
    return `${key}\n${operationName ?? ''}\n${query}`;
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
