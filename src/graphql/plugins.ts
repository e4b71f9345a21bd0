import type { ApolloServer, ApolloServerPlugin } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { ApolloServerPluginLandingPageLocalDefault } from '@apollo/server/plugin/landingPage/default';
import type { ExecutionResult } from 'graphql';
import type { MaybePromise } from '../base/time.js';
import type { Context } from './context.js';
import { parsingWork } from './execution/document.js';
import type { Asked } from './request-kinds.js';
import type { Accepted } from './vetted-operations.js';

/** What passes between the server and Apollo's call of the executor, for one operation. */
export interface Handover {
  readonly asked: Asked;
  /** Set if it has run on an earlier verdict, and Apollo is only to word the result. */
  readonly ran?: { source: string; result: MaybePromise<ExecutionResult<unknown>> };
  accepted?: Accepted;
}

/** Apollo copies it for each operation, and the copy is given that operation's `handover`. */
export type ApolloContext = Context & { handovers: Handover[]; handover?: Handover | undefined };

export const SANDBOX_EXAMPLE = `query FirstShops {
  searchShops(first: 5) {
    totalCount
    edges {
      node {
        id
        name
        categories { name }
        location { latitude longitude }
      }
    }
  }
}`;

/** What tells that an operation has ended, by Apollo's context for it. */
const endings = new WeakMap<object, () => void>();

/** It guards Apollo's own work only, so a request that skips Apollo does not need it. */
const guard: ApolloServerPlugin<ApolloContext> = {
  async requestDidStart(operation) {
    const { budget, tally } = operation.contextValue;
    tally.endings.push(new Promise((resolve) => endings.set(operation, resolve)));
    const persisted = operation.request.extensions?.persistedQuery;
    // Apollo joins the hash to a prefix, which throws for some objects.
    if (typeof persisted?.sha256Hash === 'object') persisted.sha256Hash = '';
    return {
      parsingDidStart: async ({ source }) => budget.schedule(parsingWork(source), () => {}),
      willSendResponse: async () => endings.get(operation)?.(),
    };
  },
  unexpectedErrorProcessingRequest: async ({ requestContext }) => endings.get(requestContext)?.(),
};

/** Finds each operation's handover. The executor is not told which member of a batch it runs. */
const handOver: ApolloServerPlugin<ApolloContext> = {
  async requestDidStart({ contextValue, request }) {
    const handover = contextValue.handovers.find(({ asked }) => asked.body === request.http?.body);
    contextValue.handover = handover;
    // Apollo may have forgotten a persisted query. Saying so would make the client send a write again.
    if (handover?.ran) request.query = handover.ran.source;
  },
};

export const plugins: ApolloServerPlugin<ApolloContext>[] = [
  guard,
  handOver,
  ApolloServerPluginCacheControlDisabled(),
  ApolloServerPluginInlineTraceDisabled(),
  ApolloServerPluginUsageReportingDisabled(),
  ApolloServerPluginLandingPageLocalDefault({ document: SANDBOX_EXAMPLE, embed: { runTelemetry: false } }),
];

/** Throws if a plugin expects to see every request. It reads Apollo's own list, which has the implicit ones too. */
export function refuseRequestPlugins(apollo: ApolloServer<ApolloContext>): void {
  const { internals } = apollo as unknown as { internals: { plugins: ApolloServerPlugin<ApolloContext>[] } };
  if (internals.plugins.some((plugin) => plugin.requestDidStart && plugin !== guard && plugin !== handOver)) {
    throw new Error(
      'An Apollo plugin has requestDidStart, but cached responses and vetted operations do not pass through ' +
        'Apollo, so it would miss most requests. Put its work in GraphqlEndpoint, which sees them all.',
    );
  }
}
