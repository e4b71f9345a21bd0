import { ApolloServer, type ApolloServerOptionsWithGateway } from '@apollo/server';
import { unwrapResolverError } from '@apollo/server/errors';
import { ApolloServerPluginCacheControlDisabled } from '@apollo/server/plugin/disabled';
import { ApolloServerPluginLandingPageLocalDefault } from '@apollo/server/plugin/landingPage/default';
import type { ExecutionResult, GraphQLFormattedError } from 'graphql';
import { LRUCache } from 'lru-cache';
import type { Logger } from '../base/log.js';
import type { Context } from './context.js';
import { toByteString } from './execution/byte-string.js';
import { documentBytes, type Operation, WrittenData } from './execution/executor.js';
import { shapeRule } from './execution/shape-rule.js';
import { INTERNAL, type InternalErrors } from './internal-errors.js';
import { LIMITS } from './limits.js';
import { schema } from './schema.js';

const STORE_BYTES = 4 * 2 ** 20;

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

type Gateway = ApolloServerOptionsWithGateway<Context>['gateway'];
type Execute<C> = (operation: Operation & { context: C }) => Promise<ExecutionResult<unknown>>;

/** Apollo speaks the protocol: parsing, validation, batches, persisted queries, CSRF checks and content types. */
export async function startApollo<C extends Context>(
  logger: Logger,
  internalErrors: InternalErrors,
  execute: Execute<C>,
): Promise<ApolloServer<C>> {
  const apollo = new ApolloServer<C>({
    gateway: asGateway(execute),
    allowBatchedHttpRequests: true,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    parseOptions: { maxTokens: LIMITS.tokens },
    validationRules: [shapeRule],
    documentStore: boundedStore(documentBytes),
    cache: boundedStore((query: string) => 300 + query.length * 2),
    formatError: (formatted, error) => formatError(formatted, error, internalErrors),
    stringifyResult,
    logger: {
      debug: () => {},
      info: (message) => logger.info({}, String(message)),
      warn: (message) => logger.warn({}, String(message)),
      error: (message) => logger.error({}, String(message)),
    },
    plugins: [
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginLandingPageLocalDefault({
        document: SANDBOX_EXAMPLE,
        embed: { runTelemetry: false },
      }),
    ],
  });
  await apollo.start();
  return apollo;
}

/** A gateway is Apollo's hook for replacing its executor. */
function asGateway<C>(execute: Execute<C>): Gateway {
  return {
    onSchemaLoadOrUpdate(announce) {
      announce({ apiSchema: schema, coreSupergraphSdl: '' });
      return () => {};
    },
    load: async () => ({
      executor: (request) => execute(request as unknown as Operation & { context: C }) as Promise<never>,
    }),
    stop: async () => {},
  };
}

export function stringifyResult(result: { data?: unknown; extensions?: object | undefined }): string {
  if (!(result.data instanceof WrittenData)) return toByteString(JSON.stringify(result));
  const extensions = result.extensions ? `,"extensions":${JSON.stringify(result.extensions)}` : '';
  return `{"data":${result.data.json}${extensions}}`;
}

function formatError(
  formatted: GraphQLFormattedError,
  error: unknown,
  internalErrors: InternalErrors,
): GraphQLFormattedError {
  const { message, extensions } = formatted;
  const limit = /^Syntax Error: Document contains more tha[nt] \d+ tokens/.test(message)
    ? 'tokens'
    : extensions?.limit;
  if (limit) return { ...formatted, extensions: { code: 'BAD_USER_INPUT', limit } };
  if (extensions?.code !== 'INTERNAL_SERVER_ERROR') return formatted;

  const cause = unwrapResolverError(error);
  // graphql-js and Apollo leave some mistakes of the client without a code.
  if (CLIENT_MISTAKES.test(message)) return { ...formatted, extensions: { code: 'BAD_USER_INPUT' } };
  internalErrors.report(cause, { path: formatted.path });
  return { ...formatted, ...INTERNAL };
}

const CLIENT_MISTAKES =
  /^(Argument "|Schema is not configured|Too many errors processing variables|provided sha does not match|Unsupported persisted query)/;

interface Store<V> {
  get(key: string): Promise<V | undefined>;
  set(key: string, value: V): Promise<void>;
  delete(key: string): Promise<boolean>;
}

/** Apollo's own stores count text only, so many small queries would outgrow their bound. */
function boundedStore<V extends object | string>(sizeCalculation: (value: V) => number): Store<V> {
  const values = new LRUCache<string, V>({ maxSize: STORE_BYTES, sizeCalculation });
  return {
    get: async (key) => values.get(key),
    set: async (key, value) => void values.set(key, value),
    delete: async (key) => values.delete(key),
  };
}
