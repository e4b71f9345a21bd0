import {
  type ApolloServer,
  HeaderMap,
  type HTTPGraphQLRequest,
  type HTTPGraphQLResponse,
} from '@apollo/server';
import type { ExecutionResult } from 'graphql';
import type { Logger } from '../base/log.js';
import { startApollo, stringifyResult } from './apollo.js';
import type { Context } from './context.js';
import type { Executor, Operation } from './execution/executor.js';
import type { InternalErrors } from './internal-errors.js';
import { VettedOperations } from './vetted-operations.js';

/** What passes between this class and Apollo's call of the executor, for a request of one operation. */
interface Handover {
  operation?: Operation;
  result?: ExecutionResult<unknown>;
}

type ApolloContext = Context & { handover: Handover };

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
    const apollo = await startApollo<ApolloContext>(
      executor.schema,
      logger,
      internalErrors,
      async (operation) => {
        const { handover } = operation.context;
        handover.operation = operation;
        return handover.result ?? executor.execute(operation);
      },
    );
    return new GraphqlServer(apollo, executor);
  }

  async execute(request: HTTPGraphQLRequest, context: Context): Promise<HTTPGraphQLResponse> {
    const key = VettedOperations.keyOf(request);
    const vetted = key === undefined ? undefined : this.vetted.get(key);
    const handover: Handover = {};
    if (vetted) {
      const { document, queryHash, operation, contentType } = vetted;
      const result = await this.executor.execute({
        document,
        queryHash,
        operation,
        request: request.body as Operation['request'],
        context,
      });
      if (!result.errors) {
        return {
          headers: new HeaderMap().set('content-type', contentType),
          body: { kind: 'complete', string: stringifyResult(result) },
        };
      }
      // Apollo is given this result to word, so that nothing runs twice.
      handover.result = result;
    }

    const response = await this.apollo.executeHTTPGraphQLRequest({
      httpGraphQLRequest: request,
      context: async () => ({ ...context, handover }),
    });
    // Apollo answers a batch with one malformed member at once, while the others still run and hold memory.
    await Promise.all(context.tally.endings);
    const contentType = response.headers.get('content-type');
    if (
      key !== undefined &&
      !vetted &&
      handover.operation &&
      contentType &&
      (response.status ?? 200) === 200
    ) {
      const { document, queryHash, operation } = handover.operation;
      this.vetted.set(key, { document, queryHash, operation, contentType });
    }
    return response;
  }

  stop(): Promise<void> {
    return this.apollo.stop();
  }
}
