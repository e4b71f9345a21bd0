import { DocumentCache } from './document-cache.js';
import { documentBytes } from './execution/document.js';
import type { Operation } from './execution/executor.js';
import type { Asked } from './request-kinds.js';

/** An operation as Apollo hands it to the executor. */
export interface Accepted extends Operation {
  /** The query's text, also where only its hash was sent. */
  readonly source: string;
  readonly request: Operation['request'] & { query?: string; extensions?: { persistedQuery?: unknown } };
}

/** What Apollo made of an operation that it accepted. None of it depends on the variables. */
export interface Verdict extends Pick<Accepted, 'document' | 'queryHash' | 'operation' | 'source'> {
  readonly contentType: string;
}

/** Apollo's verdicts, by kind of operation. Its checks take longer than the rest of a read, and give the same answer each time. */
export class VettedOperations extends DocumentCache<string, Verdict> {
  remember({ kind, variables }: Asked, accepted: Accepted, contentType: string): void {
    const { document, queryHash, operation, source, request } = accepted;
    // A registration must always reach Apollo, which may have forgotten the query since the last one.
    if (request.query !== undefined && request.extensions?.persistedQuery) return;
    // A URL can spell the parameter's name with escapes, which only Apollo decodes.
    if (request.variables && !variables) return;
    const verdict = { document, queryHash, operation, source, contentType };
    this.offer(kind, verdict, documentBytes(document) + kind.length, kind);
  }
}
