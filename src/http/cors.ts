import type { IncomingMessage, ServerResponse } from 'node:http';

export function allowsOrigin(origins: readonly string[], origin: string | undefined): origin is string {
  return origin !== undefined && (origins.includes(origin) || origins.includes('*'));
}

/** Lets the listed origins read responses. Returns true if the request was a preflight, now answered. */
export function handleCors(origins: readonly string[], req: IncomingMessage, res: ServerResponse): boolean {
  const { origin } = req.headers;
  if (allowsOrigin(origins, origin)) {
    res.setHeader('access-control-allow-origin', origin);
    res.setHeader('access-control-expose-headers', 'etag, retry-after');
    if (req.method === 'OPTIONS') {
      res.setHeader('access-control-allow-methods', 'GET, POST');
      res.setHeader('access-control-allow-headers', req.headers['access-control-request-headers'] ?? '');
      res.setHeader('access-control-max-age', 600);
    }
  }
  if (req.method !== 'OPTIONS') return false;
  res.writeHead(204, { allow: 'GET, POST, OPTIONS', vary: 'origin' }).end();
  return true;
}
