import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from './client.js';
import { freePort, launch, scratchFolder, until } from './processes.js';
import { pathOf } from './programs.js';

/** What the official image's nginx.conf sets, apart from its user and its logs. */
export const IMAGE_MAIN = `worker_processes auto; pid /run/nginx.pid; events { worker_connections 1024; }
http { default_type application/octet-stream; sendfile on; keepalive_timeout 65; access_log off;
include /etc/nginx/conf.d/*.conf; }`;

/** The installed package's own, which on Debian names the user www-data. Homebrew has none there. */
const INSTALLED = '/etc/nginx/nginx.conf';
const installedMain = () => (existsSync(INSTALLED) ? readFileSync(INSTALLED, 'utf8') : IMAGE_MAIN);

/**
 * Runs the shipped config, with only its addresses changed, under a root that has no folder but
 * those of every Linux. `nodes` is `{ dns, port }`, or `{ fixed }` with a list of addresses.
 */
export async function startNginx(scope, { dns, port: nodePort, fixed }, main = installedMain()) {
  const root = scratchFolder(scope);
  chmodSync(root, 0o755);
  for (const folder of ['run', 'var/cache', 'var/log/nginx'])
    mkdirSync(join(root, folder), { recursive: true });
  const port = await freePort();

  const site = readFileSync('deploy/nginx.conf', 'utf8')
    .replace('listen 8080', `listen 127.0.0.1:${port}`)
    .replace('127.0.0.11', `127.0.0.1:${dns?.port ?? (await freePort())}`)
    .replace('nodes:4000', fixed ? 'breakwater_fixed' : `nodes:${nodePort}`)
    .replace(
      /server 127.0.0.1:4000(.*)/,
      (line, options) => fixed?.map((address) => `server ${address}${options}`).join('\n') ?? line,
    );
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((kind) => `${kind}_temp_path /run/${kind};`)
    .join(' ');
  const whole = main
    .replace(/include \S+(sites|modules)-enabled.*/g, '')
    .replace('include /etc/nginx/conf.d/*.conf;', () => `${temporary}\n${site}`)
    .replace(/ \/(var|run)\//g, ` ${root}/$1/`);
  writeFileSync(join(root, 'nginx.conf'), `daemon off;\n${whole}`);
  const running = launch(scope, pathOf('nginx'), ['-e', 'stderr', '-c', join(root, 'nginx.conf')], {
    stopSignal: 'SIGTERM',
  });

  const client = new Client(`http://127.0.0.1:${port}`);
  await until('nginx', () => {
    if (!running.alive) throw new Error(`nginx ended early:\n${running.stderr}`);
    return client.http('/metrics').catch(() => {});
  });
  return client;
}
