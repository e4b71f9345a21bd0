import { startPostgres } from './postgres.js';
import { Scope } from './processes.js';
import { ensureInstalled } from './programs.js';

export default async function setUp(project) {
  ensureInstalled();
  const scope = new Scope();
  project.provide('postgresPort', (await startPostgres(scope)).port);
  return () => scope.close();
}
