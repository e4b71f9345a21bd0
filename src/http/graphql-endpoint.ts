import type { IncomingMessage, ServerResponse } from 'node:http';
import { HeaderMap } from '@apollo/server';
import { BreakwaterError } from '../base/errors.js';
import { traced } from '../base/tracing.js';
import { createContext, type Services } from '../graphql/context.js';
import type { GraphqlServer } from '../graphql/graphql-server.js';
import { INTERNAL, type InternalErrors } from '../graphql/internal-errors.js';
import { type Answer, sendAnswer, toAnswer } from './answer.js';
import type { Admission, Gate } from './limits/gate.js';
import type { Metrics } from './metrics.js';
import type { HttpOptions } from './options.js';
import { refuse } from './reply.js';
import { parseBody, readBody } from './request-body.js';
import type { RequestKey, ResponseCache } from './response-cache.js';
import { Turn } from './turn.js';

const NEEDS_TOKEN = new BreakwaterError(
  'UNAUTHENTICATED',
  'Reads need a token, sent as "Authorization: Bearer TOKEN".',
);

/** The headers that Apollo reads. The response cache's key holds the same ones. */
const APOLLO_HEADERS = ['accept', 'content-type', 'apollo-require-preflight', 'x-apollo-operation-name'];

interface Exchange {
  readonly req: IncomingMessage;
  readonly res: ServerResponse;
  readonly admission: Admission;
  readonly startedAt: number;
}

/** `/graphql`: the gate, then the response cache, then Apollo. */
export class GraphqlEndpoint {
  private readonly turn = new Turn();

  constructor(
    private readonly graphql: GraphqlServer,
    private readonly services: Services,
    private readonly gate: Gate,
    private readonly responses: ResponseCache,
    private readonly metrics: Metrics,
    private readonly options: HttpOptions,
    private readonly internalErrors: InternalErrors,
  ) {}

  handle(req: IncomingMessage, res: ServerResponse): void {
    const startedAt = performance.now();
    const admission = this.gate.admit(req, startedAt);
    const exchange = { req, res, admission, startedAt };
    // With no query string there is nothing to run, and a browser gets Sandbox, where a token can be entered.
    const asksNothing = req.method === 'GET' && req.url === '/graphql';

    if (admission.penalty && !admission.cachedOnly) this.refuse(exchange, 429, admission.penalty);
    else if (!this.gate.auth.mayRead(admission.role) && !asksNothing) this.refuse(exchange, 401, NEEDS_TOKEN);
    else
      readBody(req, (body) =>
        body instanceof Error
          ? this.refuse(exchange, 413, body)
          : this.turn.add(() => this.answer(exchange, body)),
      );
  }

  private answer(exchange: Exchange, body: Buffer): void {
    // An admin's answer may hold private data. It is never kept, so it can reach no one else.
    const key = exchange.admission.role === 'admin' ? undefined : this.responses.keyOf(exchange.req, body);
    const cached = key === undefined ? undefined : this.responses.get(key);
    if (cached) {
      this.send(exchange, cached);
      return;
    }
    // It starts once this turn's cached answers have left, so that they leave together.
    Promise.resolve()
      .then(() => traced('breakwater.graphql', {}, () => this.execute(exchange, body, key)))
      .then((answer) => this.send(exchange, answer))
      .catch((error: unknown) => {
        if (error instanceof BreakwaterError) return this.refuse(exchange, 400, error);
        this.internalErrors.report(error);
        return exchange.res.headersSent ? void exchange.res.destroy() : this.refuse(exchange, 500, INTERNAL);
      });
  }

  private async execute(
    { req, admission, startedAt }: Exchange,
    body: Buffer,
    key: RequestKey | undefined,
  ): Promise<Answer> {
    const parsed = parseBody(req, body);
    const headers = new HeaderMap();
    for (const name of APOLLO_HEADERS) {
      const value = req.headers[name];
      if (value !== undefined) headers.set(name, String(value));
    }
    const context = createContext(this.services, {
      admin: admission.role === 'admin',
      client: admission.client,
      cachedOnly: admission.cachedOnly ?? false,
      operations: Array.isArray(parsed) ? parsed.length : 1,
      startedAt,
    });
    const search = req.url?.slice('/graphql'.length) ?? '';
    const response = await this.graphql.execute(
      { method: req.method ?? '', headers, search, body: parsed },
      context,
    );

    const revalidates = req.method === 'GET' || isPersistedQuery(parsed);
    const revalidation = { maxAge: this.options.maxAge, authorized: req.headers.authorization !== undefined };
    const answer = toAnswer(response, context, revalidates ? revalidation : undefined);
    const { receipt } = context.reads;
    if (key !== undefined && answer.cacheable && receipt) this.responses.offer(key, answer, receipt);
    return answer;
  }

  private send(exchange: Exchange, answer: Answer): void {
    const { req, res, admission, startedAt } = exchange;
    this.gate.countIds(admission, answer.askedIds, answer.missingIds);
    // A penalised client may have shops that are cached, but may not go on probing for ids.
    if (admission.penalty && (answer.status === 429 || answer.missingIds > 0)) {
      this.refuse(exchange, 429, admission.penalty);
      return;
    }
    sendAnswer(req, res, answer);
    this.metrics.countRequest(res.statusCode, startedAt);
  }

  private refuse({ res, startedAt }: Exchange, status: number, error: Parameters<typeof refuse>[2]): void {
    refuse(res, status, error);
    this.metrics.countRequest(status, startedAt);
  }
}

function isPersistedQuery(body: unknown): boolean {
  return (
    (body as { extensions?: { persistedQuery?: unknown } } | null)?.extensions?.persistedQuery !== undefined
  );
}
