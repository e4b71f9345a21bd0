import { OperationTypeNode } from 'graphql';
import { badInput } from '../base/errors.js';
import type { Context } from './context.js';

/** For an operation that is no query. Throws if it has come the wrong way. */
export function admitOperation(type: OperationTypeNode, { tally, questions }: Context): void {
  const isOverWebSocket = questions !== undefined;
  if (type === OperationTypeNode.SUBSCRIPTION) {
    if (!isOverWebSocket)
      throw badInput('A subscription needs a WebSocket to /graphql, with the graphql-ws protocol.');
    tally.subscribes = true;
  } else {
    if (isOverWebSocket)
      throw badInput('Send mutations by HTTP POST. A WebSocket client repeats them when it reconnects.');
    tally.mutates = true;
  }
}
