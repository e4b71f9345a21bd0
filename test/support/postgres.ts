import { randomBytes } from 'node:crypto';
import { realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import postgres from 'postgres';
import { freePort, launch, run, scratchFolder, unprivileged } from './processes.js';
import { pathOf } from './programs.js';

export const postgresTool = (name) => join(dirname(realpathSync(pathOf('initdb'))), name);

/** `app` owns the databases and is no superuser. */
export const databaseUrl = (port, database, user = 'app') =>
  `postgres://${user}@127.0.0.1:${port}/${database}`;

export function connect(scope, url) {
  const sql = postgres(url, { onnotice: () => {}, max: 20, backoff: () => 0.05 });
  scope.defer(() => sql.end({ timeout: 0 }));
  return sql;
}

export async function asSuperuser(port, ...statements) {
  const sql = postgres(databaseUrl(port, 'postgres', 'postgres'), { onnotice: () => {} });
  for (const statement of statements) await sql.unsafe(statement);
  await sql.end();
}

/** A private server with a migrated template database. Its C locale knows no letters beyond ASCII. */
export async function startPostgres(scope, settings = ['fsync=off']) {
  const owner = unprivileged();
  const folder = scratchFolder(scope, owner);
  const data = join(folder, 'data');
  const options = { ...owner, cwd: folder };
  const init = await run(
    postgresTool('initdb'),
    [data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale=C', '-N'],
    options,
  );
  if (init.code !== 0) throw new Error(init.stderr);

  const port = await freePort();
  const flags = [
    `port=${port}`,
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'max_connections=300',
    ...settings,
  ];
  let running;
  const server = {
    port,
    data,
    options,
    async start() {
      running = launch(
        scope,
        postgresTool('postgres'),
        ['-D', data, ...flags.flatMap((flag) => ['-c', flag])],
        { ...options, stopSignal: 'SIGQUIT' },
      );
      await running.printed(/ready to accept connections/);
    },
    stop: () => running.stop('SIGINT'),
    crash: () => running.stop('SIGQUIT'),
  };
  await server.start();
  await asSuperuser(port, 'create role app login createrole', 'create database migrated owner app');
  // Most test files start no server of their own, and would load half of the product for nothing.
  const { migrate } = await import('../../src/catalog/migrate.js');
  const { connectPostgres } = await import('../../src/db/postgres.js');
  await migrate(connectPostgres(databaseUrl(port, 'migrated')));
  return server;
}

/** Returns its name. */
export async function createDatabase(scope, port, template = 'migrated') {
  const name = `test_${randomBytes(4).toString('hex')}`;
  await asSuperuser(port, `create database ${name} owner app template ${template}`);
  scope.defer(() => asSuperuser(port, `drop database ${name} with (force)`).catch(() => {}));
  return name;
}

/** In transaction mode, with fewer server connections than the nodes have, and otherwise as installed. Returns its port. */
export async function startPgBouncer(scope, postgresPort, { users = ['app'], settings = [] } = {}) {
  const folder = scratchFolder(scope, unprivileged());
  const port = await freePort();
  const config = [
    ...['[databases]', `* = host=127.0.0.1 port=${postgresPort}`, '[pgbouncer]'],
    ...['listen_addr = 127.0.0.1', `listen_port = ${port}`, 'unix_socket_dir ='],
    ...['auth_type = trust', `auth_file = ${folder}/users`],
    ...['pool_mode = transaction', 'default_pool_size = 5', 'server_round_robin = 1', ...settings],
  ];
  writeFileSync(join(folder, 'users'), users.map((user) => `"${user}" ""\n`).join(''));
  writeFileSync(join(folder, 'pgbouncer.ini'), `${config.join('\n')}\n`);
  await launch(scope, pathOf('pgbouncer'), [join(folder, 'pgbouncer.ini')], unprivileged()).printed(
    /process up/,
  );
  return port;
}
