import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import type { RedisUrl } from './url.js';

/**
 * How to open TLS to `host`, which is in the URL or was announced by a server that is.
 * Servers mostly announce addresses, while their certificates carry the names in the URL.
 */
export function tlsFor(host: string, { servers }: RedisUrl): ConnectionOptions {
  const given = servers.map((server) => server.host);
  const names = isIP(host) ? given.filter((name) => !isIP(name)) : [host];
  return {
    // Node sends no SNI unless told to, and an address is not allowed there.
    servername: names[0],
    checkServerIdentity: (_servername, certificate) =>
      names.some((name) => !checkServerIdentity(name, certificate))
        ? undefined
        : checkServerIdentity(host, certificate),
  };
}
