import type { ApolloServer, ApolloServerPlugin } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { ApolloServerPluginLandingPageLocalDefault } from '@apollo/server/plugin/landingPage/default';
import type { Context } from './context.js';
import { parsingWork } from './execution/document.js';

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
const guard: ApolloServerPlugin<Context> = {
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

export const plugins: ApolloServerPlugin<Context>[] = [
  guard,
  ApolloServerPluginCacheControlDisabled(),
  ApolloServerPluginInlineTraceDisabled(),
  ApolloServerPluginUsageReportingDisabled(),
  ApolloServerPluginLandingPageLocalDefault({ document: SANDBOX_EXAMPLE, embed: { runTelemetry: false } }),
];

/** Throws if a plugin expects to see every request. It reads Apollo's own list, which has the implicit ones too. */
export function refuseRequestPlugins<C extends Context>(apollo: ApolloServer<C>): void {
  const { internals } = apollo as unknown as { internals: { plugins: ApolloServerPlugin<Context>[] } };
  if (internals.plugins.some((plugin) => plugin.requestDidStart && plugin !== guard)) {
    throw new Error(
      'An Apollo plugin has requestDidStart, but cached responses and vetted operations do not pass through ' +
        'Apollo, so it would miss most requests. Put its work in GraphqlEndpoint, which sees them all.',
    );
  }
}
