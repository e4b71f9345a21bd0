import { connect } from 'node:net';
import { isDeepStrictEqual } from 'node:util';

const CONNECTIONS = 32;
/** Every answer must be a 200 without errors. This share is also compared whole. */
const COMPARE_EVERY = 20;

/**
 * Keeps one request in flight on each connection for `seconds`, and returns the latencies.
 * `next()` gives `{ body, headers, expected }`. Raw sockets keep the generator cheaper than the servers.
 */
export async function applyLoad(url, next, seconds) {
  const { port } = new URL(url);
  const end = performance.now() + seconds * 1000;
  const latencies = [];

  const drive = (resolve, reject) => {
    const socket = connect({ port, host: '127.0.0.1', noDelay: true }).on('error', reject);
    let [request, sentAt, received] = [];
    const send = () => {
      sentAt = performance.now();
      if (sentAt > end) return socket.end(resolve);
      request = next();
      received = undefined;
      const head = `POST /graphql HTTP/1.1\r\nhost: bench\r\ncontent-type: application/json\r\n${request.headers ?? ''}`;
      socket.write(`${head}content-length: ${request.body.length}\r\n\r\n${request.body}`, 'latin1');
    };
    socket.on('connect', send).on('data', (chunk) => {
      received = received ? Buffer.concat([received, chunk]) : chunk;
      const bodyAt = received.indexOf('\r\n\r\n') + 4;
      const head = received.toString('latin1', 0, bodyAt);
      if (bodyAt < 4 || received.length < bodyAt + Number(/content-length: (\d+)/i.exec(head)[1])) return;

      latencies.push(performance.now() - sentAt);
      const looksRight =
        head.startsWith('HTTP/1.1 200') && received.toString('latin1', bodyAt, bodyAt + 9) === '{"data":{';
      const compare = latencies.length % COMPARE_EVERY === 0 || request.headers;
      if (
        looksRight &&
        (!compare ||
          isDeepStrictEqual(JSON.parse(received.toString('utf8', bodyAt)), { data: request.expected() }))
      )
        send();
      else reject(new Error(`Wrong answer to ${request.body}:\n${received}`));
    });
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, () => new Promise(drive)));
  return latencies;
}
