import { Cluster, Redis, type RedisOptions } from 'ioredis';

export type RedisClient = Redis | Cluster;

export const REDIS_URL_FORMS =
  'redis://host:port, rediss://host:port, redis+sentinel://h1:p1,h2:p2/name or redis+cluster://h1:p1,h2:p2';

const SINGLE = /^rediss?:\/\/|^\//;
const GROUP =
  /^redis(?<tls>s)?\+(?<kind>sentinel|cluster):\/\/(?:(?<login>.*)@)?(?<hosts>[^/@]+)\/?(?<name>[^/]*)$/;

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

export function isRedisUrl(url: string): boolean {
  return SINGLE.test(url) ? url.startsWith('/') || URL.canParse(url) : parseGroup(url) !== undefined;
}

/** `url` has one of the `REDIS_URL_FORMS`, or is the path of a Unix socket. */
export function createRedisClient(url: string): RedisClient {
  const single = { ...FAIL_FAST, enableOfflineQueue: false, retryStrategy: reconnectDelay };
  if (SINGLE.test(url)) return new Redis(url, single);

  const group = parseGroup(url);
  if (!group) throw new TypeError(`A Redis URL must look like ${REDIS_URL_FORMS}.`);
  const { hosts, name, login } = group;
  if (group.kind === 'cluster') {
    return new Cluster(hosts, {
      enableOfflineQueue: false,
      clusterRetryStrategy: reconnectDelay,
      slotsRefreshInterval: 5000,
      maxRedirections: 3,
      redisOptions: { ...FAIL_FAST, ...login },
    });
  }
  return new Redis({
    ...single,
    ...login,
    name,
    sentinels: hosts,
    sentinelRetryStrategy: reconnectDelay,
    sentinelReconnectStrategy: reconnectDelay,
    sentinelCommandTimeout: 1000,
    // Without it a client stays on a primary that has been demoted.
    failoverDetector: true,
    ...(login.tls && { enableTLSForSentinelMode: true, sentinelTLS: {} }),
  });
}

/**
 * Holds what is sent from now to the end of this tick, so that it leaves in one write per server.
 * ioredis's auto-pipelining does the same a turn later, and costs more than the commands.
 */
export function gatherWrites(client: RedisClient): void {
  for (const { stream } of client instanceof Cluster ? client.nodes('master') : [client]) {
    // A cluster connects to each server on first use.
    if (!stream || stream.writableCorked > 0) continue;
    stream.cork();
    process.nextTick(() => stream.uncork());
  }
}

interface GroupAddress {
  kind: string;
  hosts: { host: string; port: number }[];
  name: string;
  login: Pick<RedisOptions, 'username' | 'password' | 'tls'>;
}

/** `URL` cannot parse a list of hosts, so it is given them one at a time. */
function parseGroup(url: string): GroupAddress | undefined {
  const { tls, kind, login, hosts = '', name = '' } = GROUP.exec(url)?.groups ?? {};
  const urls = hosts.split(',').map((host) => `redis://${login ?? ''}@${host}`);
  if (!kind || (kind === 'sentinel' && !name) || !urls.every((each) => URL.canParse(each))) return undefined;
  const parsed = urls.map((each) => new URL(each));
  return {
    kind,
    name: decodeURIComponent(name),
    hosts: parsed.map(({ hostname, port }) => ({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port || (kind === 'sentinel' ? 26379 : 6379)),
    })),
    login: {
      username: decodeURIComponent(parsed[0]?.username ?? ''),
      password: decodeURIComponent(parsed[0]?.password ?? ''),
      ...(tls && { tls: {} }),
    },
  };
}
