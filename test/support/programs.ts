import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

/** The names a program goes by, and its package with apt and with Homebrew. */
const PROGRAMS = {
  initdb: { names: ['initdb'], apt: 'postgresql', brew: 'postgresql@17' },
  redis: { names: ['redis-server', 'valkey-server'], apt: 'redis-server', brew: 'redis' },
  nginx: { names: ['nginx'], apt: 'nginx', brew: 'nginx' },
  pgbouncer: { names: ['pgbouncer'], apt: 'pgbouncer', brew: 'pgbouncer' },
  openssl: { names: ['openssl'], apt: 'openssl', brew: 'openssl' },
  promtool: { names: ['promtool'], apt: 'prometheus', brew: 'prometheus' },
  // The headless shell is the same engine without the browser's own interface, and opens a page with far less work.
  chromium: {
    names: ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome', 'Google Chrome'],
    apt: 'chromium-headless-shell',
    brew: 'google-chrome',
  },
};

type Program = keyof typeof PROGRAMS;

const UNPACKED = join(homedir(), '.cache', 'breakwater-tests');

/** Installing the package would start a Prometheus, so only the program is taken out. Debian 13 has it apart. */
const UNPACK_PROMTOOL = [
  `mkdir -p '${UNPACKED}'`,
  `cd "$(mktemp -d '${UNPACKED}/download.XXXXXX')"`,
  `{ apt-get download -qq promtool 2>/dev/null || apt-get download -qq ${PROGRAMS.promtool.apt}; }`,
  'dpkg-deb --extract *.deb .',
  'mv usr/bin/promtool ..',
  'rm -r "$PWD"',
].join(' && ');

export const isRoot = process.getuid?.() === 0;

function find(program: Program) {
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [
    ...versions.map((version) => join(debian, version, 'bin')),
    ...(process.env.PATH ?? '').split(delimiter),
    '/usr/sbin',
    UNPACKED,
    '/opt/homebrew/opt/postgresql@17/bin',
    '/usr/local/opt/postgresql@17/bin',
    '/Applications/Google Chrome.app/Contents/MacOS',
  ];
  return PROGRAMS[program].names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
}

export function pathOf(program: Program) {
  const path = find(program);
  if (!path) throw new Error(`${program} is not installed.`);
  return path;
}

function aptCommand(packages: string[]) {
  const sudo = isRoot ? '' : 'sudo ';
  const whole = packages.filter((name) => name !== PROGRAMS.promtool.apt);
  const install = `${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends`;
  return [
    `${sudo}apt-get update -qq`,
    ...(whole.length > 0 ? [`${install} ${whole.join(' ')}`] : []),
    ...(whole.length < packages.length ? [`(${UNPACK_PROMTOOL})`] : []),
  ].join(' && ');
}

/** Installs the packages of whatever is not there, or fails with the command that would. */
function ensure(needs: { apt: string; brew: string; isThere(): unknown }[]) {
  const missing = needs.filter(({ isThere }) => !isThere());
  if (missing.length === 0) return;
  const manager = process.platform === 'darwin' ? 'brew' : 'apt';
  const names = missing.map((need) => need[manager]);
  const packages = names.join(' ');
  const command = manager === 'brew' ? `brew install ${packages}` : aptCommand(names);

  console.error(`These are needed and missing: ${packages}. Installing them with:\n  ${command}`);
  spawnSync(command.replaceAll('sudo ', 'sudo -n '), { shell: true, stdio: ['ignore', 2, 2] });
  if (missing.some(({ isThere }) => !isThere()))
    throw new Error(`Could not install ${packages}. Please run:\n  ${command}`);
}

export function ensureInstalled(programs = Object.keys(PROGRAMS) as Program[]) {
  ensure(programs.map((program) => ({ ...PROGRAMS[program], isThere: () => find(program) })));
}

/** Only a peer in the benchmark needs it. It must be built for the server's major version. */
export function ensurePostgis() {
  const pgConfig = join(dirname(realpathSync(pathOf('initdb'))), 'pg_config');
  const ask = (flag: string) => spawnSync(pgConfig, [flag], { encoding: 'utf8' }).stdout.trim();
  ensure([
    {
      apt: `postgresql-${/\d+/.exec(ask('--version'))?.[0]}-postgis-3`,
      brew: 'postgis',
      isThere: () => existsSync(join(ask('--sharedir'), 'extension', 'postgis.control')),
    },
  ]);
}
