import {
  type ApolloServer,
  HeaderMap,
  type HTTPGraphQLRequest,
  type HTTPGraphQLResponse,
} from '@apollo/server';
import type { Logger } from '../base/log.js';
import { all, type MaybePromise } from '../base/time.js';
import { startApollo, stringifyResult } from './apollo.js';
import type { Context } from './context.js';
import type { Executor, Result } from './execution/executor.js';
import type { InternalErrors } from './internal-errors.js';
import type { ApolloContext, Handover } from './plugins.js';
import { type Asked, operationsOf } from './request-kinds.js';
import { type Verdict, VettedOperations } from './vetted-operations.js';

/** Apollo decides on every kind of request, and words every error. A kind that it has accepted runs without asking again. */
export class GraphqlServer {
  private readonly vetted = new VettedOperations();

  private constructor(
    private readonly apollo: ApolloServer<ApolloContext>,
    private readonly executor: Executor,
  ) {}

  static async start(
    executor: Executor,
    logger: Logger,
    internalErrors: InternalErrors,
  ): Promise<GraphqlServer> {
    const apollo = await startApollo(executor.schema, logger, internalErrors, async (operation) => {
      const { handover } = operation.context;
      if (handover) handover.accepted = operation;
      return handover?.ran?.result ?? executor.execute(operation);
    });
    return new GraphqlServer(apollo, executor);
  }

  execute(request: HTTPGraphQLRequest, context: Context): MaybePromise<HTTPGraphQLResponse> {
    const operations = operationsOf(request) ?? [];
    const verdicts = operations.map(({ kind }) => this.vetted.get(kind));
    if (verdicts.length > 0 && verdicts.every((verdict) => verdict !== undefined))
      return this.runVetted(request, context, operations, verdicts);
    return this.askApollo(
      request,
      context,
      operations.map((asked) => ({ asked })),
    );
  }

  stop(): Promise<void> {
    return this.apollo.stop();
  }

  private runVetted(
    request: HTTPGraphQLRequest,
    context: Context,
    operations: Asked[],
    verdicts: Verdict[],
  ): MaybePromise<HTTPGraphQLResponse> {
    const handovers = operations.map((asked, index) => {
      const { document, queryHash, operation, source } = verdicts[index] as Verdict;
      const result = this.executor.execute({ document, queryHash, operation, request: asked, context });
      return { asked, ran: { source, result } };
    });

    // Apollo is given the results to word, so that nothing runs twice.
    const word = (): Promise<HTTPGraphQLResponse> => this.askApollo(request, context, handovers);
    const respond = (results: Result[]): MaybePromise<HTTPGraphQLResponse> => {
      if (results.some(({ errors }) => errors)) return word();
      const texts = results.map(stringifyResult);
      return {
        headers: new HeaderMap().set('content-type', (verdicts[0] as Verdict).contentType),
        body: { kind: 'complete', string: Array.isArray(request.body) ? `[${texts}]` : (texts[0] as string) },
      };
    };
    const results = all(handovers.map(({ ran }) => ran.result));
    return results instanceof Promise ? results.then(respond, word) : respond(results);
  }

  private async askApollo(
    request: HTTPGraphQLRequest,
    context: Context,
    handovers: Handover[],
  ): Promise<HTTPGraphQLResponse> {
    context.tally.askedApollo = true;
    const response = await this.apollo.executeHTTPGraphQLRequest({
      httpGraphQLRequest: request,
      context: async () => ({ ...context, handovers }),
    });
    // Apollo answers a batch with one malformed member at once, while the others still run and hold memory.
    await Promise.all(context.tally.endings);

    const contentType = response.headers.get('content-type');
    if (contentType && (response.status ?? 200) === 200) {
      for (const { asked, accepted } of handovers)
        if (accepted) this.vetted.remember(asked, accepted, contentType);
    }
    return response;
  }
}
