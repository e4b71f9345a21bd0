import { connect } from 'node:net';
import { isDeepStrictEqual } from 'node:util';

const CONNECTIONS = 32;
/** Every answer must be a 200 without errors. This share is also compared whole. */
const COMPARE_EVERY = 20;

/**
 * Keeps one request in flight on each connection for `seconds`, and returns the latencies.
 * `next()` gives a request, or nothing to end early. Raw sockets keep the generator cheaper than the servers.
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
      request = sentAt < end && next();
      if (!request) return socket.end(resolve);
      received = undefined;
      socket.write(textOf(request));
    };
    socket.on('connect', send).on('data', (chunk) => {
      received = received ? Buffer.concat([received, chunk]) : chunk;
      const bodyAt = received.indexOf('\r\n\r\n') + 4;
      const head = received.toString('latin1', 0, bodyAt);
      if (bodyAt < 4 || received.length < bodyAt + Number(/content-length: (\d+)/i.exec(head)[1])) return;

      latencies.push(performance.now() - sentAt);
      const looksRight = head.startsWith('HTTP/1.1 200') && !received.includes('"errors":', bodyAt);
      const compare = latencies.length % COMPARE_EVERY === 0 || request.headers;
      if (looksRight && (!compare || isRight(request, JSON.parse(received.toString('utf8', bodyAt))))) send();
      else reject(new Error(`Wrong answer to ${request.body ?? request.search}:\n${received}`));
    });
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, () => new Promise(drive)));
  return latencies;
}

/** A request has a `body` to POST or a `search` to GET, and perhaps `headers`. */
function textOf({ body, search = '', headers = '' }) {
  const rest = `/graphql${search} HTTP/1.1\r\nhost: bench\r\ncontent-type: application/json\r\n${headers}`;
  if (body === undefined) return `GET ${rest}\r\n`;
  return `POST ${rest}content-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

/** A request gives its `expected` data, or will `keep` the data to check later, or is a batch of `members`. */
function isRight({ expected, keep, members }, answer) {
  if (members) return members.every((member, index) => isRight(member, answer[index]));
  if (expected) return isDeepStrictEqual(answer, { data: expected() });
  keep(answer.data);
  return true;
}
