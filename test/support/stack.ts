import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { ADMIN_TOKEN, Client } from './client.js';
import { connect, createDatabase, databaseUrl } from './postgres.js';
import { PostgresProxy, SHOP_LOAD } from './postgres-proxy.js';
import { launch, run, SHORT_LIVED } from './processes.js';
import { FaultProxy } from './proxy.js';
import { startRedis } from './redis.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = `${ROOT}dist/cli/main.js`;
/** See bundle.ts. Benchmarks have none. */
const COMMAND = process.env.BREAKWATER_TEST_COMMAND ?? CLI;

/** The audit is off unless a test turns it on, so that it adds nothing to the test's counts. */
const QUIET = { PORT: '0', ADMIN_TOKEN, CACHE_AUDIT: 'off' };

const optionsFor = (script) => (script === process.env.BREAKWATER_TEST_COMMAND ? SHORT_LIVED : []);

/** A built command is run as users run it, since its first lines set Node's options. */
export function launchScript(scope, script, args, env) {
  const isCommand = statSync(script).mode & 0o100;
  const [program, ...first] = isCommand ? [script] : [process.execPath, ...optionsFor(script), script];
  return launch(scope, program, [...first, ...args], { env: { PATH: process.env.PATH, ...env } });
}

/** Starts `breakwater serve` with exactly these settings. */
export async function serve(scope, env, cli = COMMAND) {
  const running = launchScript(scope, cli, ['serve'], env);
  const [, url] = await running.printed(/serving (http:\S+)\/graphql/);
  const client = Object.assign(new Client(url), { process: running });
  scope.defer(() => client.close());
  return client;
}

export function breakwater(args, env) {
  return run(process.execPath, [...optionsFor(COMMAND), COMMAND, ...args], {
    env: { PATH: process.env.PATH, ...env },
  });
}

/** A database of shops named "Shop 1" and so on, a Redis, and nodes that reach both through proxies of their own. */
export async function startStack(
  scope,
  postgresPort,
  { shops = 200, nodes = 0, env = {}, template, cli } = {},
) {
  const database = await createDatabase(scope, postgresPort, template);
  const url = databaseUrl(postgresPort, database);
  const sql = connect(scope, url);
  if (shops > 0)
    await sql`insert into shops (name) select 'Shop ' || n from generate_series(1, ${shops}::int) n`;
  const redis = await startRedis(scope);

  const stack = {
    scope,
    database,
    url,
    sql,
    redis,
    nodes: [],
    async addNode(overrides = {}) {
      const toPostgres = await new PostgresProxy(postgresPort).listen(scope);
      const toRedis = await new FaultProxy(redis.port).listen(scope);
      const urls = {
        DATABASE_URL: databaseUrl(toPostgres.port, database),
        REDIS_URL: `redis://127.0.0.1:${toRedis.port}`,
      };
      const node = Object.assign(await serve(scope, { ...QUIET, ...urls, ...env, ...overrides }, cli), {
        toPostgres,
        toRedis,
      });
      stack.nodes.push(node);
      return node;
    },
    /** How many such statements all nodes have sent. */
    count: (pattern = SHOP_LOAD) =>
      stack.nodes.reduce((sum, node) => sum + node.toPostgres.count(pattern), 0),
    /** How many they send during `work`. */
    async counting(work, pattern = SHOP_LOAD) {
      const before = stack.count(pattern);
      await work();
      return stack.count(pattern) - before;
    },
    cli: (...args) => breakwater(args, { DATABASE_URL: url, REDIS_URL: redis.url }),
  };
  await Promise.all(Array.from({ length: nodes }, () => stack.addNode()));
  return stack;
}
