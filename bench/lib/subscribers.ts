import { once } from 'node:events';
import { WebSocket } from 'ws';
import { range } from '../../test/support/client.js';
import { socketUrlOf } from '../../test/support/live.js';

const OPENING_AT_ONCE = 50;

/**
 * Spreads operations over connections, and resolves when each has its first answer. An operation is given
 * its `last` message, which is not parsed, so that the subscribers take less of the machine than the node.
 */
export async function subscribeAll(scope, server, operations, connections, onChange) {
  async function open(index) {
    const socket = new WebSocket(socketUrlOf(server), 'graphql-transport-ws', { skipUTF8Validation: true });
    scope.defer(() => socket.terminate());
    await once(socket, 'open');
    socket.send('{"type":"connection_init"}');
    await once(socket, 'message');
    let unanswered = 0;
    for (let id = index; id < operations.length; id += connections, unanswered++) {
      const { query, variables } = operations[id];
      socket.send(JSON.stringify({ id: String(id), type: 'subscribe', payload: { query, variables } }));
    }
    await new Promise((resolve) => {
      socket.on('message', (data) => {
        const text = data.toString();
        if (!text.includes('"payload":{"data":')) throw new Error(`A subscriber got ${text}`);
        const operation = operations[Number.parseInt(text.slice('{"id":"'.length), 10)];
        if (operation.last) onChange(text, operation.last);
        else if (--unanswered === 0) resolve();
        operation.last = text;
      });
    });
  }
  let opened = 0;
  await Promise.all(
    range(0, OPENING_AT_ONCE).map(async () => {
      while (opened < connections) await open(opened++);
    }),
  );
}
