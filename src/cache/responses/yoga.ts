import type { ExecutionResult } from 'graphql';
import type { Plugin, YogaInitialContext } from 'graphql-yoga';
import type { Cache } from '../cache.js';
import type { Recording } from '../read/recording.js';
import { KeptResponses, type ResponseCacheOptions, type ResponseStats } from './kept-responses.js';

export { spoilRecording as doNotKeep } from '../read/recording.js';
export type { ResponseCacheOptions, ResponseStats };

/** A plugin that keeps whole responses until something that they read has changed. */
export function responseCache<Context extends object = YogaInitialContext>(
  cache: Cache<unknown>,
  options: ResponseCacheOptions<Context>,
): Plugin & { readonly stats: ResponseStats } {
  const responses = new KeptResponses(cache, options);
  const recordings = new WeakMap<Request, Recording>();

  return {
    stats: responses.stats,
    onSchemaChange: ({ schema }) => responses.checkFields(schema),
    // The context is made inside the handler, so its reads count.
    onParams({ request, paramsHandler, setParamsHandler }) {
      const earlier = recordings.get(request);
      // The operations of a batch may share their loaders, so one may use what another read.
      earlier?.spoil();
      const recording = earlier ?? cache.record();
      recordings.set(request, recording);
      setParamsHandler((payload) => recording.run(() => paramsHandler(payload)));
    },
    // Only the running is skipped, so the context function and other plugins still check every request.
    onExecute({ executeFn, setExecuteFn }) {
      setExecuteFn((args) => {
        const { document, operationName, variableValues: variables, contextValue: context } = args;
        const recording = recordings.get(context.request);
        const key = recording && responses.keyOf({ document, operationName, variables, context });
        if (!key) return executeFn(args);
        const json = responses.get(key);
        if (json) return resultOf(json);
        return Promise.resolve(executeFn(args)).then((result: ExecutionResult) => {
          responses.offer(key, result, recording);
          return result;
        });
      });
    },
  };
}

/** Yoga sends what `stringify` gives. The JSON is parsed only for another plugin that looks at it. */
function resultOf(json: string): ExecutionResult & { stringify(result: ExecutionResult): string } {
  let data: ExecutionResult['data'] | undefined;
  return {
    get data() {
      if (data === undefined) data = JSON.parse(json);
      return data ?? null;
    },
    set data(changed) {
      data = changed ?? null;
    },
    stringify: (result) =>
      data === undefined && !result.errors && !result.extensions
        ? `{"data":${json}}`
        : JSON.stringify(result),
  };
}
