import { quote } from '../base/errors.js';

export interface PostgresUrl {
  /** With only the parameters that the driver or the server understands. */
  url: string;
  /** The same without TLS, if the URL allows that as a second choice. */
  plainUrl: string | undefined;
  /** It says `pgbouncer=true`, which is how hosts mark a transaction pooler. */
  pooled: boolean;
}

/** The driver sends any name that it does not know to the server, which refuses the connection. */
const UNDERSTOOD = new Set([
  ...['host', 'port', 'user', 'password', 'dbname', 'target_session_attrs'],
  ...['sslnegotiation', 'channel_binding', 'require_auth'],
  ...['idle_timeout', 'max_lifetime', 'keep_alive'],
  ...['options', 'search_path', 'role', 'default_transaction_read_only'],
]);
const CERTIFICATE_FILES = ['sslrootcert', 'sslcert', 'sslkey'];

/** Weakest first. */
const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
/** How other clients ask for a mode. */
const SSL_SPELLINGS: Record<string, string> = {
  'ssl=true': 'verify-full',
  'ssl=1': 'verify-full',
  'ssl=false': 'disable',
  'ssl=0': 'disable',
  'ssl=no-verify': 'require',
  'sslmode=no-verify': 'require',
  'sslaccept=strict': 'verify-full',
  'requiressl=1': 'require',
  'sslrootcert=system': 'verify-full',
};

/** Ignoring one of these could weaken the connection, or lead to another server. */
const PROTECTIVE = /ssl|tls|gss|cert|crypt|require|binding|^service$|^hostaddr$/;
const HARMLESS =
  /^(ssl(compression|sni)=|gss(lib|delegation)=|gssencmode=(disable|prefer)$|sslcertmode=allow$|requiressl=0$|sslaccept=accept_invalid_certs$|ssl_min_protocol_version=tlsv1(\.[12])?$)/;

/** Reads a URL that may have been written for another client. It throws rather than connect less safely than asked. */
export function readPostgresUrl(given: string): PostgresUrl {
  const [, address, query] = /^([^?]*)\??(.*)$/s.exec(given) as string[];
  const kept = new URLSearchParams();
  const files = new URLSearchParams();
  const modes: string[] = [];
  let pooled = false;

  for (const [spelt, value] of new URLSearchParams(query)) {
    const name = spelt.toLowerCase();
    const pair = `${name}=${value.toLowerCase()}`;
    const mode = SSL_SPELLINGS[pair] ?? (/^ssl(mode)?$/.test(name) ? value.toLowerCase() : undefined);
    if (value === '' || HARMLESS.test(pair)) continue;
    if (mode) modes.push(mode);
    else if (pair === 'pgbouncer=true') pooled = true;
    else if (CERTIFICATE_FILES.includes(name)) files.set(name, value);
    // The server takes any setting with a dot in its name.
    else if (UNDERSTOOD.has(name) || name.includes('.')) kept.set(name, value);
    else if (PROTECTIVE.test(name))
      throw new TypeError(
        `The URL's parameter ${quote(spelt)} is not supported, and ignoring it would not be safe.`,
      );
  }

  const inherited = process.env.PGSSLMODE || process.env.PGSSL;
  const mode = strongest(
    modes.length > 0 ? modes : [SSL_SPELLINGS[`ssl=${inherited}`] ?? (inherited || 'prefer')],
  );
  const withMode = (sslmode: string): string =>
    `${address}?${new URLSearchParams([...kept, ...(sslmode === 'disable' ? [] : files), ['sslmode', sslmode]])}`;
  const optional = (mode === 'prefer' || mode === 'allow') && files.size === 0 && !kept.has('sslnegotiation');
  return { url: withMode(mode), plainUrl: optional ? withMode('disable') : undefined, pooled };
}

function strongest(modes: string[]): string {
  const unknown = modes.find((mode) => !SSL_MODES.includes(mode));
  if (unknown)
    throw new TypeError(`sslmode must be one of ${SSL_MODES.join(', ')}, but is ${quote(unknown)}.`);
  return SSL_MODES.findLast((mode) => modes.includes(mode)) as string;
}
