import type { IncomingMessage, ServerResponse } from 'node:http';
import { HeaderMap } from '@apollo/server';
import { BreakwaterError, overloaded } from '../base/errors.js';
import { scheduler } from '../base/scheduler.js';
import { andThen, type MaybePromise, orElse } from '../base/time.js';
import { traced } from '../base/tracing.js';
import { isStaff } from '../graphql/access.js';
import { createContext, type Services } from '../graphql/context.js';
import { Budget, NO_MEMORY } from '../graphql/execution/budget.js';
import type { GraphqlServer } from '../graphql/graphql-server.js';
import { INTERNAL, type InternalErrors } from '../graphql/internal-errors.js';
import { type Answer, sendAnswer, toAnswer } from './answer.js';
import { NEEDS_TOKEN } from './auth.js';
import { gzip, wantsGzip } from './compression.js';
import type { Admission, Gate } from './limits/gate.js';
import type { Hold } from './limits/request-memory.js';
import type { Metrics } from './metrics.js';
import type { HttpOptions } from './options.js';
import { refuse, statusOf } from './reply.js';
import { parseBody, parsedBytes, readBody } from './request-body.js';
import { type ResponseCache, requestText } from './response-cache.js';

/** For the scheduler: parsing this much JSON takes about as long as writing one value. */
const BODY_BYTES_PER_WORK = 10;
const BULK_BODY_BYTES = 1024;

/** The headers that Apollo reads. `requestText` holds the same ones. */
const APOLLO_HEADERS = ['accept', 'content-type', 'apollo-require-preflight', 'x-apollo-operation-name'];

interface Reply {
  readonly res: ServerResponse;
  readonly hold: Hold;
  readonly startedAt: number;
}

interface Exchange extends Reply {
  readonly req: IncomingMessage;
  readonly admission: Admission;
}

/** `/graphql`: the gate, then the response cache, then Apollo. */
export class GraphqlEndpoint {
  constructor(
    private readonly graphql: GraphqlServer,
    private readonly services: Services,
    private readonly gate: Gate,
    private readonly responses: ResponseCache,
    private readonly metrics: Metrics,
    private readonly options: HttpOptions,
    private readonly internalErrors: InternalErrors,
  ) {}

  handle(req: IncomingMessage, res: ServerResponse, hold: Hold): void {
    const startedAt = performance.now();
    const admission = this.gate.admit(req, startedAt);
    if (admission instanceof Promise) {
      admission
        .then((checked) => this.admitted({ req, res, hold, admission: checked, startedAt }))
        .catch((error: unknown) => this.fail({ res, hold, startedAt }, error));
    } else this.admitted({ req, res, hold, admission, startedAt });
  }

  private admitted(exchange: Exchange): void {
    const { req, hold, admission } = exchange;
    // With no query string there is nothing to run, and a browser gets Sandbox, where a token can be entered.
    const asksNothing = req.method === 'GET' && req.url === '/graphql';
    const lacksToken = this.options.readsNeedToken && !admission.viewer && !asksNothing;

    if (admission.penalty && !admission.cachedOnly) this.refuse(exchange, 429, admission.penalty);
    else if (lacksToken) this.refuse(exchange, 401, NEEDS_TOKEN);
    else readBody(req, hold, (body) => this.received(exchange, body));
  }

  private received(exchange: Exchange, body: Buffer | BreakwaterError): void {
    if (body instanceof Error) {
      this.fail(exchange, body);
      return;
    }
    // A pipelined request waits until the answers ahead of it have left, so a peer that reads none causes no work.
    if (!exchange.res.socket) {
      exchange.res.once('socket', () => this.received(exchange, body));
      return;
    }
    exchange.hold.begin();
    scheduler.afterSockets(() =>
      orElse(
        () => andThen(this.answer(exchange, body), (answer) => this.send(exchange, answer)),
        (error) => this.fail(exchange, error),
      ),
    );
  }

  private answer(exchange: Exchange, body: Buffer): MaybePromise<Answer> {
    const { req, hold, admission } = exchange;
    const text = isStaff(admission.viewer) ? undefined : requestText(req, body);
    const cached = text && this.responses.get(text, req);
    if (cached) return cached;

    // A batch can hold a flood of small jobs, which must not get ahead of others at the same address.
    const queue = body.length > BULK_BODY_BYTES ? `${admission.client} bulk` : admission.client;
    const budget = new Budget(queue, hold);
    const parse = (): unknown => {
      if (!hold.take(parsedBytes(body))) throw overloaded(NO_MEMORY);
      return parseBody(req, body);
    };
    return traced('breakwater.graphql', {}, () =>
      andThen(budget.schedule(body.length / BODY_BYTES_PER_WORK, parse), (parsed) =>
        this.execute(exchange, parsed, budget, text),
      ),
    );
  }

  private execute(
    { req, admission, startedAt }: Exchange,
    parsed: unknown,
    budget: Budget,
    text: string | undefined,
  ): MaybePromise<Answer> {
    const headers = new HeaderMap();
    for (const name of APOLLO_HEADERS) {
      const value = req.headers[name];
      if (value !== undefined) headers.set(name, String(value));
    }
    const context = createContext(this.services, {
      viewer: admission.viewer,
      tokenRefusal: admission.tokenRefusal,
      budget,
      client: admission.client,
      cachedOnly: admission.cachedOnly ?? false,
      operations: Array.isArray(parsed) ? parsed.length : 1,
      startedAt,
    });
    const search = req.url?.slice('/graphql'.length) ?? '';
    const request = { method: req.method ?? '', headers, search, body: parsed };
    return andThen(this.graphql.execute(request, context), (response) => {
      if (context.tally.askedApollo) this.metrics.apolloRequests++;
      const revalidates = req.method === 'GET' || isPersistedQuery(parsed);
      const revalidation = {
        maxAge: this.options.maxAge,
        authorized: req.headers.authorization !== undefined,
      };
      const answer = toAnswer(response, context, revalidates ? revalidation : undefined);
      const { receipt } = context.reads;
      if (text && answer.shareable && receipt) this.responses.offer(text, answer, receipt);
      return wantsGzip(req, answer) ? gzip(req, answer) : answer;
    });
  }

  private send(exchange: Exchange, answer: Answer): void {
    const { req, res, hold, admission, startedAt } = exchange;
    this.gate.countIds(admission, answer.askedIds, answer.missingIds);
    // A penalised client may have shops that are cached, but may not go on probing for ids.
    if (admission.penalty && (answer.status === 429 || answer.missingIds > 0)) {
      this.refuse(exchange, 429, admission.penalty);
      return;
    }
    scheduler.withOtherReplies(() => {
      try {
        hold.end(answer.body.length);
        sendAnswer(req, res, answer);
        this.metrics.countRequest(res.statusCode, startedAt);
      } catch (error) {
        this.fail(exchange, error);
      }
    });
  }

  /** It throws nothing, since it is where every exception in handling a request ends. */
  private fail(exchange: Reply, error: unknown): void {
    const isCoded = error instanceof BreakwaterError;
    if (!isCoded) this.internalErrors.report(error);
    if (exchange.res.headersSent) {
      exchange.hold.end(0);
      exchange.res.destroy();
    } else if (isCoded) this.refuse(exchange, statusOf(error), error);
    else this.refuse(exchange, 500, INTERNAL);
  }

  private refuse({ res, hold, startedAt }: Reply, status: number, error: Parameters<typeof refuse>[2]): void {
    hold.end(0);
    refuse(res, status, error);
    this.metrics.countRequest(status, startedAt);
  }
}

function isPersistedQuery(body: unknown): boolean {
  return (
    (body as { extensions?: { persistedQuery?: unknown } } | null)?.extensions?.persistedQuery !== undefined
  );
}
