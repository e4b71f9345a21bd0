import { connect } from 'node:net';

/** The text of a POST to /graphql. A `length` beyond the body's leaves it unfinished. */
export function rawPost(payload, { headers = {}, length } = {}) {
  const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
  const all = {
    'content-type': 'application/json',
    'content-length': length ?? Buffer.byteLength(body),
    ...headers,
  };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return `POST /graphql HTTP/1.1\r\nhost: test\r\n${lines.join('')}\r\n${body}`;
}

/** Sends `bytes` on a connection of its own, which reads nothing unless it `reads`. */
export function openRaw(scope, node, bytes, { reads = true } = {}) {
  const socket = connect(new URL(node.url).port, '127.0.0.1').on('error', () => {});
  const raw = { socket, received: '', closed: new Promise((resolve) => socket.on('close', resolve)) };
  socket.on('data', (chunk) => {
    raw.received += chunk.toString('latin1');
  });
  if (!reads) socket.pause();
  socket.write(bytes);
  scope.defer(() => socket.destroy());
  return raw;
}
