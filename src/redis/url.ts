export const REDIS_URL_FORMS =
  'redis://host:port, rediss://host:port, redis+sentinel://h1:p1,h2:p2/name or redis+cluster://h1:p1,h2:p2, ' +
  'with special characters percent-encoded';

export interface Server {
  host: string;
  port: number;
}

export interface Login {
  username: string;
  password: string;
}

export interface RedisUrl {
  kind: 'single' | 'sentinel' | 'cluster';
  tls: boolean;
  /** None for a Unix socket. */
  servers: Server[];
  login: Login;
  /** The name under which Sentinels know the primary. */
  name: string;
  parameters: Map<string, string>;
}

// `URL` cannot parse a list of hosts, and lets through much that ioredis would misread or throw on.
const NETWORK =
  /^redis(?<tls>s)?(?:\+(?<kind>sentinel|cluster))?:\/\/(?:(?<login>[^/?#]*)@)?(?<hosts>[^/?#@]+)(?:\/(?<path>[^/?#]*))?(?:\?(?<query>[^#]*))?$/;
const SOCKET = /^\/[^/?][^?]*(?:\?(?<query>.*))?$/;
const SERVER = /^(?:(?<name>[\w.-]+)|\[(?<ip>[\da-f:.]+)\])(?::(?<port>\d*))?$/i;
const DATABASE = /^\d{0,9}$/;
const SENTINEL_PARAMETERS = ['sentinelUsername', 'sentinelPassword'];

export function isRedisUrl(text: string): boolean {
  return parseRedisUrl(text) !== undefined;
}

/** Takes one of the `REDIS_URL_FORMS`, or the path of a Unix socket. */
export function parseRedisUrl(text: string): RedisUrl | undefined {
  const parts = (NETWORK.exec(text.trimEnd()) ?? SOCKET.exec(text))?.groups;
  if (!parts) return undefined;
  const kind = (parts.kind ?? 'single') as RedisUrl['kind'];
  const servers = parts.hosts?.split(',').map((host) => parseServer(host, kind)) ?? [];
  if (!servers.every((server) => server !== undefined)) return undefined;
  try {
    const [username, password] = decodePair(parts.login ?? '', ':');
    const pairs = (parts.query ?? '').split('&').filter(Boolean);
    const url: RedisUrl = {
      kind,
      tls: parts.tls !== undefined,
      servers,
      login: { username, password },
      name: decodeURIComponent(parts.path ?? ''),
      parameters: new Map(pairs.map((pair) => decodePair(pair, '='))),
    };
    return fitsItsKind(url) ? url : undefined;
  } catch {
    // A bad percent escape.
    return undefined;
  }
}

function parseServer(text: string, kind: RedisUrl['kind']): Server | undefined {
  const { name, ip, port } = SERVER.exec(text)?.groups ?? {};
  const host = name ?? ip;
  if (!host || !URL.canParse(`redis://${text}`)) return undefined;
  const number = Number(port || (kind === 'sentinel' ? 26379 : 6379));
  return number > 0 ? { host, port: number } : undefined;
}

/** Unlike `URLSearchParams`, it keeps a plus sign, as passwords have them. */
function decodePair(text: string, separator: string): [string, string] {
  const [first = '', ...rest] = text.split(separator);
  return [decodeURIComponent(first), decodeURIComponent(rest.join(separator))];
}

function fitsItsKind({ kind, servers, name, parameters }: RedisUrl): boolean {
  const keys = [...parameters.keys()];
  switch (kind) {
    case 'single':
      // Its parameters are ioredis's options. An @ in a name is from the rest of an unescaped password.
      return (
        servers.length <= 1 &&
        DATABASE.test(name) &&
        DATABASE.test(parameters.get('db') ?? '') &&
        keys.every((key) => !key.includes('@'))
      );
    case 'sentinel':
      return name !== '' && keys.every((key) => SENTINEL_PARAMETERS.includes(key));
    case 'cluster':
      // A Cluster has only database 0.
      return /^0?$/.test(name) && parameters.size === 0;
  }
}
