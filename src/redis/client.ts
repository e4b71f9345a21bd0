import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { sentinelConnector } from './sentinel.js';
import { tlsFor } from './tls.js';
import { parseRedisUrl, REDIS_URL_FORMS, type RedisUrl, type Server } from './url.js';

export type RedisClient = Redis | Cluster;

const reconnectDelay = (attempt: number): number => Math.min(attempt * 100, 1000);

/** By default ioredis queues commands through an outage and replays them afterwards. */
const FAIL_FAST = {
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
  connectTimeout: 2000,
  // Callers give up sooner. These free the commands, then the socket, of a server that froze.
  commandTimeout: 1000,
  socketTimeout: 3000,
  disconnectTimeout: 100,
} satisfies RedisOptions;

const ONE_PRIMARY = {
  ...FAIL_FAST,
  enableOfflineQueue: false,
  retryStrategy: reconnectDelay,
  // A demoted primary keeps its connections, while its name or the Sentinels now lead to another server.
  reconnectOnError: (error) => /\bREADONLY\b/.test(error.message),
} satisfies RedisOptions;

/** `text` has one of the `REDIS_URL_FORMS`, or is the path of a Unix socket. */
export function createRedisClient(text: string): RedisClient {
  const url = parseRedisUrl(text);
  if (!url) throw new TypeError(`A Redis URL must look like ${REDIS_URL_FORMS}.`);
  if (url.kind === 'cluster') return clusterClient(url);
  if (url.kind === 'sentinel') return sentinelClient(url);
  const [server] = url.servers;
  return new Redis(text, { ...ONE_PRIMARY, ...(url.tls && server && { tls: tlsFor(server.host, url) }) });
}

/** For the whole Cluster, where `text` names only one of its servers and `client` is connected to that. */
export function widenToCluster(text: string, client: RedisClient): Cluster | undefined {
  const url = parseRedisUrl(text);
  if (client instanceof Cluster || url?.kind !== 'single' || url.servers.length === 0) return undefined;
  // The URL's parameters may have set these.
  const { username, password } = client.options;
  return clusterClient({ ...url, login: { username: username ?? '', password: password ?? '' } });
}

function clusterClient(url: RedisUrl): Cluster {
  const withTls = (server: Server): Server => ({
    ...server,
    ...(url.tls && { tls: tlsFor(server.host, url) }),
  });
  return new Cluster(url.servers.map(withTls), {
    enableOfflineQueue: false,
    clusterRetryStrategy: reconnectDelay,
    slotsRefreshInterval: 5000,
    maxRedirections: 3,
    redisOptions: { ...FAIL_FAST, ...url.login },
    // By default names are resolved first, and one that is unknown keeps the client from all the others.
    dnsLookup: (name, done) => done(null, name),
    // What this returns for an announced server becomes the options of its connection.
    natMap: (address) => withTls(announced(address)),
  });
}

function sentinelClient(url: RedisUrl): Redis {
  return new Redis({
    ...ONE_PRIMARY,
    ...url.login,
    name: url.name,
    sentinels: url.servers,
    Connector: sentinelConnector(url),
    sentinelRetryStrategy: reconnectDelay,
    sentinelReconnectStrategy: reconnectDelay,
    sentinelCommandTimeout: 1000,
    // Without it a client stays on a primary that has been demoted.
    failoverDetector: true,
    ...(url.tls && {
      enableTLSForSentinelMode: true,
      tls: {},
      // What this returns for the primary goes to `tls.connect`.
      natMap: (address: string) => {
        const server = announced(address);
        return { ...server, ...tlsFor(server.host, url) };
      },
    }),
  });
}

/** An IPv6 address comes without brackets. */
function announced(address: string): Server {
  const colon = address.lastIndexOf(':');
  return { host: address.slice(0, colon), port: Number(address.slice(colon + 1)) };
}
