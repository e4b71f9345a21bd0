import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { sql } from 'drizzle-orm';
import { describe, expect, test } from 'vitest';
import { openCache } from '../../src/cache/index.js';
import { LEASE_MS } from '../../src/cache/options.js';
import { migrate } from '../../src/catalog/migrate.js';
import { categories } from '../../src/catalog/tables.js';
import { categoryTracking } from '../../src/catalog/tracking.js';
import { rowsOf } from '../../src/db/database.js';
import { openEmbedded } from '../../src/db/embedded.js';
import { outageOf, sqlState } from '../../src/db/errors.js';
import { ADMIN_TOKEN, AS_ADMIN } from '../support/client.js';
import { fileScope, testScope } from '../support/fixtures.js';
import { Follower } from '../support/follower.js';
import { scratchFolder } from '../support/processes.js';
import { serve } from '../support/stack.js';

const scope = fileScope();
const disk = scratchFolder(scope);
const afterPowerCut = scratchFolder(scope);
const failureOf = (work) =>
  work.then(
    () => expect.unreachable(),
    (error) => error,
  );

/** Only the names and the bytes that were flushed. */
function rebuild(id, directory) {
  const flushed = (each) => existsSync(join(disk, each)) && join(disk, each);
  mkdirSync(directory, { recursive: true });
  for (const entry of flushed(id) ? JSON.parse(readFileSync(flushed(id))) : []) {
    const path = join(directory, entry.name);
    if (entry.isDirectory) rebuild(entry.id, path);
    else if (flushed(entry.id)) copyFileSync(flushed(entry.id), path);
    else writeFileSync(path, '');
  }
}

/** Those of the first three shops. */
async function namesAfterPowerCut(directory) {
  rebuild('root', directory);
  const database = await openEmbedded(directory);
  const shops = await database
    .open({ connections: 1 })
    .query('select name from shops order by id')
    .finally(() => database.close());
  expect(shops).toHaveLength(50);
  return shops.slice(0, 3).map(({ name }) => name);
}

describe('on a disk that fails', async () => {
  const node = await serve(scope, {
    ...{ PORT: '0', PATH: '', ADMIN_TOKEN, DATA_DIR: scratchFolder(scope), TEST_DISK: disk },
    NODE_OPTIONS: `--require "${fileURLToPath(new URL('disk.cjs', import.meta.url))}"`,
  });

  test('a power cut just after the first start loses no acknowledged write', async () => {
    await node.rename(1, 'first');
    expect((await namesAfterPowerCut(scratchFolder(scope)))[0]).toBe('first');
  });

  test('the change feed follows a change and a category', async () => {
    const follower = new Follower(ADMIN_TOKEN);
    await follower.catchUp(node);
    await node.rename(50, 'followed');
    await node.must('mutation { updateCategory(id: 1, input: { name: "Renamed" }) { id } }');
    await follower.catchUp(node);
    expect([follower.shops.size, follower.shops.get('50').name]).toEqual([50, 'followed']);
    expect([...follower.shops.values()].flatMap(({ categories }) => categories)).toContainEqual({
      name: 'Renamed',
    });
  });

  test('the status has the one node and its traffic', async () => {
    const status = async () => (await node.http('/status.json', { headers: AS_ADMIN })).json;
    await node.post('not JSON');
    await expect.poll(status).toMatchObject({
      isComplete: true,
      nodes: [{ state: 'live', health: { database: 'up' }, figures: { lastMinute: { refused: 1 } } }],
    });
  });

  test('a full disk gives a coded error and a log line, and the node writes again once there is room', async () => {
    await node.rename(1, 'before');
    writeFileSync(join(disk, 'full'), '');
    await expect.poll(async () => (await node.tryRename(2, 'doubtful')).code).toBe('UNAVAILABLE');
    await expect
      .poll(() => node.process.stderr.match(/"level":"error".*"code":"53100"/g)?.length)
      .toBeGreaterThan(1);
    expect((await node.http('/healthz')).status).toBe(200);

    rmSync(join(disk, 'full'));
    await expect.poll(async () => (await node.tryRename(2, 'after')).code).toBeUndefined();
    expect(await node.names([1, 2])).toEqual(['before', 'after']);
  });

  test('a power cut after that recovery loses nothing either', async () => {
    await node.rename(3, 'last');
    await node.process.stop('SIGKILL');
    expect(await namesAfterPowerCut(afterPowerCut)).toEqual(['before', 'after', 'last']);
  });
});

describe('its one connection', () => {
  let database;
  /** It takes over the directory above if there is one, since making another takes seconds. */
  async function open(options) {
    if (!database) {
      database = await openEmbedded(afterPowerCut);
      scope.defer(() => database.close());
      await database.open({ connections: 1 }).query('create table marks (name text unique, place serial)');
    }
    return database.open({ connections: 1, ...options });
  }
  const mark = (db, name) => db.execute(sql`insert into marks (name) values (${name})`);
  const takeMarks = async ({ db }) =>
    (
      await rowsOf(db, sql`with gone as (delete from marks returning *) select name from gone order by place`)
    ).map(({ name }) => name);

  test('a slow statement frees its caller in time, holds up no timer, and those behind it have no effect', async () => {
    const [patient, hasty, writer] = [
      await open(),
      await open({ timeout: 100 }),
      await open({ timeout: 9000, lockTimeout: 100 }),
    ];
    const began = performance.now();
    const [slow, read, write] = await Promise.all(
      [hasty.query('select pg_sleep(1.5)'), mark(hasty.db, 'read'), mark(writer.db, 'write')].map(failureOf),
    );
    expect(performance.now() - began).toBeLessThan(1000);
    expect([slow, read, write].map(outageOf)).toEqual(['interrupted', 'refused', 'refused']);
    expect(sqlState(write)).toBe('55P03');
    expect(await takeMarks(patient)).toEqual([]);
  });

  test('a statement that outlasts the lease does not hold up cached reads', async () => {
    const { query } = await open();
    await migrate(database);
    const [{ id }] = await query("insert into categories (name) values ('Kept') returning id");
    const cache = await openCache({ database, audit: false });
    testScope().defer(() => cache.close());
    const table = cache.table(categories, { ...categoryTracking, bloom: false });
    await table.loader().load(id);

    const slow = query(`select pg_sleep(${(3 * LEASE_MS) / 1000})`).then(() => 'the statement ended first');
    await sleep(1.5 * LEASE_MS);
    expect(await Promise.race([table.loader().load(id), slow])).toMatchObject({ name: 'Kept' });
    await slow;
  });

  test('a transaction has it alone, and then the follower goes first', async () => {
    const [pool, follower] = [await open(), await open({ listen: { channel: 'changes', onNotify() {} } })];
    let waiting;
    await failureOf(
      pool.db.transaction(async (tx) => {
        waiting = [
          pool.query("insert into marks values ('other')"),
          follower.query("insert into marks values ('follower')"),
        ];
        await mark(tx, 'undone');
        tx.rollback();
      }),
    );
    await Promise.all(waiting);
    expect(await takeMarks(pool)).toEqual(['follower', 'other']);
  });

  test("errors keep Postgres's fields, and a transaction that hid one does not count as committed", async () => {
    const { db, query } = await open();
    const twice = "insert into marks values ('twin'), ('twin')";
    expect(await failureOf(query(twice))).toMatchObject({
      code: '23505',
      severity: 'ERROR',
      constraint: 'marks_name_key',
    });
    await expect(db.transaction((tx) => tx.execute(sql.raw(twice)).catch(() => {}))).rejects.toThrow(
      'rolled back',
    );
    await query("create function endless() returns int language plpgsql as 'begin return endless(); end'");
    expect(sqlState(await failureOf(query('select endless()')))).toBe('54001');
  });

  test('Pool.query can call a procedure that commits', async () => {
    const { query } = await open({ timeout: 5000 });
    await query("create procedure echo(inout a text, inout b text) language plpgsql as 'begin commit; end'");
    expect(await query('call echo($1, $2)', ['a', null])).toEqual([{ a: 'a', b: null }]);
  });
});
