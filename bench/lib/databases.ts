import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { zoneAt } from '../../src/catalog/hours/zones.js';
import { asSuperuser, connect, databaseUrl } from '../../test/support/postgres.js';
import { run, Scope } from '../../test/support/processes.js';
import { ensurePostgis } from '../../test/support/programs.js';
import { clusteredShopOf, hoursOf } from './clustered-shops.js';
import { insertShops } from './insert.js';
import { shopOf } from './shops.js';

const peerSql = (name) => readFileSync(new URL(`../peers/${name}.sql`, import.meta.url), 'utf8');

function withHours(n) {
  const hours = hoursOf(n);
  return { ...clusteredShopOf(n), openHours: hours?.text, specialHours: hours?.special };
}

/** The peer has its zones looked up and this week's hours worked out beforehand, so dates cost it nothing. */
function withOpenMinutes(n) {
  const shop = clusteredShopOf(n);
  const week = hoursOf(n)?.week.flatMap(([from, to]) => [
    `[${from},${to})`,
    ...(to > 10_080 ? [`[0,${to - 10_080})`] : []),
  ]);
  return {
    ...shop,
    openMinutes: week && `{${week}}`,
    timeZone: zoneAt(shop.location.latitude, shop.location.longitude),
  };
}

/** Restarts Postgres on a data directory that outlasts the run. The first time, its own is moved there. */
export async function keepDataIn(scope, postgres, folder) {
  await postgres.stop();
  if (existsSync(folder)) rmSync(postgres.data, { recursive: true });
  else execFileSync('mv', [postgres.data, folder]);
  symlinkSync(folder, postgres.data);
  await postgres.start();
  scope.defer(() => postgres.stop());
}

/** Runs a Node script to its end, and returns what it printed. */
export async function runScript(args, env) {
  const { code, stdout, stderr } = await run(process.execPath, args, { env });
  if (code !== 0) throw new Error(`${args.join(' ')} ended with ${code}:\n${stderr}`);
  return stdout;
}

/** The URL of a database with these shops, for a build of Breakwater. */
export async function breakwaterDatabase(port, data, build) {
  const migrate = (url) => runScript([build, 'migrate'], { DATABASE_URL: url });
  const url = await database(port, data, [build, migrationsOf(build)], withHours, async ({ url, insert }) => {
    await migrate(url);
    await insert();
  });
  // The triggers may have changed since it was kept.
  await migrate(url);
  return url;
}

function migrationsOf(build) {
  const folder = join(build, '../../../drizzle');
  return readdirSync(folder).flatMap((name) =>
    name.endsWith('.sql') ? readFileSync(join(folder, name), 'utf8') : [],
  );
}

/** The same for the peers. It has their own indexes, and no triggers. */
export function peerDatabase(port, data) {
  const [tables, indexes] = [peerSql('tables'), data.clustered ? peerSql('search') : ''];
  if (data.clustered) ensurePostgis();
  return database(port, data, tables + indexes, withOpenMinutes, async ({ name, sql, insert }) => {
    await sql.unsafe(tables);
    await insert();
    // PostGIS is not an extension that a database's owner may install.
    if (indexes) await using(databaseUrl(port, name, 'postgres'), (admin) => admin.unsafe(indexes));
  });
}

/** Has a database filled, unless it was kept. It gets its name last, so one that is half full is never used. */
async function database(port, { clustered, count }, owner, clusteredShop, fill) {
  const generate = clustered ? clusteredShop : shopOf;
  const name = `shops_${count}_${hash('sha1', JSON.stringify([owner, generate(1), generate(count)])).slice(0, 8)}`;
  const kept = await using(
    databaseUrl(port, 'postgres'),
    (sql) => sql`select from pg_database where datname = ${name}`,
  );
  if (kept.length === 0) {
    const url = databaseUrl(port, 'filling');
    await asSuperuser(
      port,
      'drop database if exists filling',
      // In the C locale only ASCII letters have trigrams.
      "create database filling owner app template template0 lc_ctype 'C.UTF-8'",
      "alter database filling set maintenance_work_mem = '512MB'",
    );
    await using(url, async (sql) => {
      await fill({ name: 'filling', url, sql, insert: () => insertShops(sql, count, generate) });
      await sql`vacuum (freeze, analyze)`;
    });
    // Without the checkpoint, writing all this out would be charged to the first turns.
    await asSuperuser(port, 'checkpoint', `alter database filling rename to ${name}`);
  }
  return databaseUrl(port, name);
}

export async function using(url, work) {
  const scope = new Scope();
  try {
    return await work(connect(scope, url));
  } finally {
    await scope.close();
  }
}
