import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { extname } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { isUnchanged } from './answer.js';
import { prefersGzip } from './compression.js';
import type { MapTiles } from './options.js';

/** What Vite builds from pages/. */
const BUILT = new URL('../../dist/pages/', import.meta.url);

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};

/** The console, the locator and their assets. They hold no data, so anyone may fetch them. */
export class Pages {
  private readonly files = new Map<string, StaticFile>();

  constructor(tiles: MapTiles | undefined) {
    this.files.set('/', page('console.html', tiles, "frame-ancestors 'none'"));
    this.files.set('/map', page('map.html', tiles, 'frame-ancestors *'));
    // An asset's name holds a hash of its content.
    const headers = {
      'cache-control': 'public, max-age=31536000, immutable',
      'content-security-policy': "default-src 'none'; frame-ancestors 'none'",
    };
    for (const name of readdirSync(new URL('assets', BUILT))) {
      const read = (): Buffer => readFileSync(new URL(`assets/${name}`, BUILT));
      this.files.set(`/assets/${name}`, new StaticFile(name, name, read, headers));
    }
  }

  at(path: string): StaticFile | undefined {
    return this.files.get(path);
  }
}

function page(name: string, tiles: MapTiles | undefined, framing: string): StaticFile {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    // Leaflet cancels a tile by pointing it at an empty picture in a data URL.
    `img-src 'self'${tiles ? ` data: ${tiles.origin}` : ''}`,
    "base-uri 'none'",
    "form-action 'none'",
    framing,
  ];
  const settings = meta('map-tiles-url', tiles?.url) + meta('map-tiles-attribution', tiles?.attribution);
  const html = readFileSync(new URL(name, BUILT), 'utf8').replace('</head>', () => `${settings}</head>`);
  return new StaticFile(name, html, () => Buffer.from(html), {
    'cache-control': 'no-cache',
    'content-security-policy': policy.join('; '),
    // Tile servers ask for a referrer, but need not learn what a visitor searched for.
    'referrer-policy': 'strict-origin',
  });
}

function meta(name: string, content: string | undefined): string {
  const escaped = content?.replace(/["&<]/g, (character) => `&#${character.charCodeAt(0)};`);
  return escaped ? `<meta name="${name}" content="${escaped}">` : '';
}

/** Each encoding is kept once it has been asked for. The outlines of countries take 4 MB, and a quarter of that packed. */
class StaticFile {
  private readonly etag: string;
  private readonly headers: OutgoingHttpHeaders;
  private plain: Buffer | undefined;
  private gzipped: Promise<Buffer> | undefined;

  /** `version` is any text that changes with the content. */
  constructor(
    name: string,
    version: string,
    private readonly read: () => Buffer,
    headers: OutgoingHttpHeaders,
  ) {
    this.etag = `"${hash('sha256', version, 'base64url').slice(0, 27)}"`;
    this.headers = {
      'content-type': TYPES[extname(name)] ?? 'application/octet-stream',
      'x-content-type-options': 'nosniff',
      // Weak, since it stands for both encodings.
      etag: `W/${this.etag}`,
      vary: 'accept-encoding',
      ...headers,
    };
  }

  async send(req: IncomingMessage, res: ServerResponse): Promise<void> {
    if (isUnchanged(req, this.etag)) {
      res.writeHead(304, this.headers).end();
      return;
    }
    let body: Buffer;
    if (prefersGzip(req)) {
      this.gzipped ??= promisify(gzip)(this.read());
      body = await this.gzipped;
      res.setHeader('content-encoding', 'gzip');
    } else {
      this.plain ??= this.read();
      body = this.plain;
    }
    res.writeHead(200, { ...this.headers, 'content-length': body.length }).end(body);
  }
}
