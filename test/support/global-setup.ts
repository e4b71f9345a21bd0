import { bundleCommand } from './bundle.js';
import { range } from './client.js';
import { startPostgres } from './postgres.js';
import { Scope, WORKERS } from './processes.js';
import { ensureInstalled } from './programs.js';

export default async function setUp(project) {
  ensureInstalled();
  const scope = new Scope();
  // Roles, locks and snapshots belong to a whole server, so files that run together do not share one.
  const starting = range(0, WORKERS).map(() => startPostgres(scope));
  const [command, ...servers] = await Promise.all([bundleCommand(scope), ...starting]);
  process.env.BREAKWATER_TEST_COMMAND = command;
  project.provide(
    'postgresPorts',
    servers.map(({ port }) => port),
  );
  return () => scope.close();
}
