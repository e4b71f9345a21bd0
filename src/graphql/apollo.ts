import { ApolloServer, type ApolloServerOptionsWithGateway } from '@apollo/server';
import type { DocumentNode, ExecutionResult, GraphQLSchema } from 'graphql';
import { LRUCache } from 'lru-cache';
import type { Logger } from '../base/log.js';
import { DocumentCache } from './document-cache.js';
import { toByteString } from './execution/byte-string.js';
import { documentBytes } from './execution/document.js';
import { WrittenData } from './execution/executor.js';
import { shapeRule } from './execution/shape-rule.js';
import { formatError } from './format-error.js';
import type { InternalErrors } from './internal-errors.js';
import { LIMITS } from './limits.js';
import { type ApolloContext, plugins, refuseRequestPlugins } from './plugins.js';
import { unconditionalSubscriptionRule } from './subscriptions.js';
import type { Accepted } from './vetted-operations.js';

const PERSISTED_BYTES = 4 * 2 ** 20;

type Gateway = ApolloServerOptionsWithGateway<ApolloContext>['gateway'];
type Execute = (operation: Accepted & { context: ApolloContext }) => Promise<ExecutionResult<unknown>>;

/** Apollo speaks the protocol: parsing, validation, batches, persisted queries, CSRF checks and content types. */
export async function startApollo(
  schema: GraphQLSchema,
  logger: Logger,
  internalErrors: InternalErrors,
  execute: Execute,
): Promise<ApolloServer<ApolloContext>> {
  const documents = new DocumentCache<string, DocumentNode>();
  const persisted = new LRUCache<string, string>({ maxSize: PERSISTED_BYTES });
  const apollo = new ApolloServer<ApolloContext>({
    gateway: asGateway(schema, execute),
    allowBatchedHttpRequests: true,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    parseOptions: { maxTokens: LIMITS.tokens, maxComments: LIMITS.comments },
    validationOptions: { maxErrors: LIMITS.mistakes },
    validationRules: [shapeRule, unconditionalSubscriptionRule],
    documentStore: storeOver(documents, (key, document) =>
      documents.offer(key, document, documentBytes(document), key),
    ),
    cache: storeOver(persisted, (key, query) => persisted.set(key, query, { size: 300 + query.length * 2 })),
    formatError: (formatted, error) => formatError(formatted, error, internalErrors),
    stringifyResult,
    logger: {
      debug: () => {},
      info: (message) => logger.info({}, String(message)),
      warn: (message) => logger.warn({}, String(message)),
      error: (message) => logger.error({}, String(message)),
    },
    plugins: [...plugins],
  });
  await apollo.start();
  refuseRequestPlugins(apollo);
  return apollo;
}

/** A gateway is Apollo's hook for replacing its executor. */
function asGateway(schema: GraphQLSchema, execute: Execute): Gateway {
  return {
    onSchemaLoadOrUpdate(announce) {
      announce({ apiSchema: schema, coreSupergraphSdl: '' });
      return () => {};
    },
    load: async () => ({
      executor: (request) => execute(request as unknown as Parameters<Execute>[0]) as Promise<never>,
    }),
    stop: async () => {},
  };
}

export function stringifyResult({
  errors,
  data,
  extensions,
}: {
  errors?: unknown;
  data?: unknown;
  extensions?: unknown;
}): string {
  if (!(data instanceof WrittenData)) return toByteString(JSON.stringify({ errors, data, extensions }));
  const before = errors ? `"errors":${toByteString(JSON.stringify(errors))},` : '';
  const after = extensions ? `,"extensions":${JSON.stringify(extensions)}` : '';
  return `{${before}"data":${data.json}${after}}`;
}

interface Store<V> {
  get(key: string): Promise<V | undefined>;
  set(key: string, value: V): Promise<void>;
  delete(key: string): Promise<boolean>;
}

/** Apollo's own stores count text only, so many small queries would outgrow their bound. */
function storeOver<V extends {}>(
  values: LRUCache<string, V>,
  keep: (key: string, value: V) => unknown,
): Store<V> {
  return {
    get: async (key) => values.get(key),
    set: async (key, value) => void keep(key, value),
    delete: async (key) => values.delete(key),
  };
}
