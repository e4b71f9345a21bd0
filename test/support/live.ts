import { createClient } from 'graphql-ws';
import { expect } from 'vitest';
import { WebSocket } from 'ws';
import { until } from './processes.js';

export const socketUrlOf = (server) => `${server.url.replace('http', 'ws')}/graphql`;

/** The library's own client, on one connection. `closings` gathers the codes with which that was closed. */
export function liveClient(scope, server, { token, headers, reconnects = false } = {}) {
  const closings = [];
  const client = createClient({
    url: socketUrlOf(server),
    webSocketImpl: class extends WebSocket {
      constructor(url, protocol) {
        super(url, protocol, { headers });
      }
    },
    connectionParams: token && { authorization: `Bearer ${token}` },
    retryAttempts: reconnects ? Number.POSITIVE_INFINITY : 0,
    shouldRetry: () => true,
    retryWait: () => new Promise((resolve) => setTimeout(resolve, 50)),
    on: { closed: ({ code }) => closings.push(code) },
  });
  scope.defer(() => client.dispose().catch(() => {}));

  function subscribe(query, variables) {
    let taken = 0;
    const live = {
      answers: [],
      /** Its errors, the event that closed it, or 'complete'. */
      end: undefined,
      next: () => until(`an answer to ${query}`, () => live.answers[taken] && live.answers[taken++]),
      ended: () => until(`the end of ${query}`, () => live.end),
      async reaches(data) {
        await expect.poll(() => live.answers.at(-1) ?? live.end, { interval: 5 }).toEqual({ data });
        taken = live.answers.length;
      },
    };
    live.stop = client.subscribe(
      { query, variables },
      {
        next: (answer) => live.answers.push(answer),
        error: (end) => Object.assign(live, { end }),
        complete: () => Object.assign(live, { end: 'complete' }),
      },
    );
    return live;
  }
  return { client, closings, subscribe };
}
