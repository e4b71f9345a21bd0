import type { ApolloServerPlugin, BaseContext, GraphQLRequestListener } from '@apollo/server';
import { HeaderMap } from '@apollo/server';
import type { Cache } from '../cache.js';
import type { Recording } from '../read/recording.js';
import { KeptResponses, type ResponseCacheOptions, type ResponseStats } from './kept-responses.js';

export { spoilRecording as doNotKeep } from '../read/recording.js';
export type { ResponseCacheOptions, ResponseStats };

export interface ApolloResponseCache<Context extends BaseContext> extends ApolloServerPlugin<Context> {
  readonly stats: ResponseStats;
  /** Apollo calls the context function before any plugin, so it must be wrapped for its reads to count. */
  context<Args extends unknown[]>(
    create: (...args: Args) => Context | Promise<Context>,
  ): (...args: Args) => Promise<Context>;
}

/** A property, because Apollo gives each operation a copy of the context. */
const RECORDING = Symbol('recording');

/** A plugin that keeps whole responses until something that they read has changed. */
export function responseCache<Context extends BaseContext>(
  cache: Cache<unknown>,
  options: ResponseCacheOptions<Context>,
): ApolloResponseCache<Context> {
  const responses = new KeptResponses(cache, options);
  let hasWarned = false;

  const listenerFor = (recording: Recording): GraphQLRequestListener<Context> => {
    let key: string | undefined;
    return {
      async responseForOperation({ document, request: { operationName, variables }, contextValue }) {
        key = responses.keyOf({ document, operationName, variables, context: contextValue });
        const json = key && responses.get(key);
        if (!json) return null;
        return {
          http: { headers: new HeaderMap() },
          body: { kind: 'single', singleResult: { data: JSON.parse(json) } },
        };
      },
      async executionDidStart({ response, requestIsBatched }) {
        const keptAs = key;
        // The operations of a batch share their loaders, so one may use what another read.
        if (!keptAs || requestIsBatched) return undefined;
        recording.enter();
        return {
          async executionDidEnd() {
            if (response.body?.kind === 'single')
              responses.offer(keptAs, response.body.singleResult, recording);
          },
        };
      },
    };
  };

  return {
    stats: responses.stats,
    context:
      (create) =>
      async (...args) => {
        const recording = cache.record();
        const context = await recording.run(() => create(...args));
        return Object.assign(Object.create(Object.getPrototypeOf(context)), context, {
          [RECORDING]: recording,
        });
      },
    serverWillStart: async ({ schema }) => responses.checkFields(schema),
    async requestDidStart({ contextValue, logger }) {
      const recording = (contextValue as { [RECORDING]?: Recording })[RECORDING];
      if (recording) return listenerFor(recording);
      if (!hasWarned)
        logger.warn("responseCache keeps nothing until the context comes from the plugin's context().");
      hasWarned = true;
      return undefined;
    },
  };
}
