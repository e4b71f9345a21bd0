import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pruneHistory } from '../../src/catalog/history/pruning.js';
import { rowsOf, withConnection } from '../../src/db/database.js';
import { openEmbedded } from '../../src/db/embedded.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { copyCatalog } from '../../src/transfer/copy.js';
import { runImport } from '../../src/transfer/import.js';
import { planImport } from '../../src/transfer/plan.js';
import { Report } from '../../src/transfer/report.js';
import { staffOf, undoImport } from '../history/history.js';
import { ADMIN_TOKEN, AS_ADMIN } from '../support/client.js';
import { fileScope, fileStack, testStack } from '../support/fixtures.js';
import { scratchFolder, until } from '../support/processes.js';
import { breakwater, serve } from '../support/stack.js';
import { download, reportOf, startJob, transfer } from '../support/transfer.js';
import { countOf, isRunning, jobBarrier, keyFor, lastImport, shopsCsv } from './uploads.js';

const scope = fileScope();
const barriers = { postgres: jobBarrier(scope), embedded: jobBarrier(scope) };
const DATA_DIR = scratchFolder(scope);
const [embedded, stack] = await Promise.all([
  serve(scope, { PORT: '0', ADMIN_TOKEN, DATA_DIR, ...barriers.embedded.env }),
  fileStack({ shops: 10, nodes: 2, env: barriers.postgres.env }),
]);
const newShop = async (node, name) =>
  (await node.must(`mutation { createShop(input: { name: "${name}" }) { id } }`)).createShop.id;

test('on the embedded database, a preview and a refused import leave even the samples alone', async () => {
  const catalogue = () => embedded.must('{ searchShops { totalCount } categories { name } imports { id } }');
  const before = await catalogue();
  // The samples have this source and these ids too.
  const body = 'id,name,category\n1,One,Cafés\n2,Two,Pubs\n';
  expect(await reportOf(embedded, 'preview', { name: 'sample.csv', body })).toMatchObject({
    created: 2,
    missing: 0,
    samplesRemoved: 50,
    categoriesCreated: 2,
  });
  const faultyAtItsEnd = Buffer.concat([
    Buffer.from(body + `3,Three,Inns${' '.repeat(1000)}\n`.repeat(1500)),
    Buffer.of(0xff),
  ]);
  expect((await transfer(embedded, 'import', { name: 'a.csv', body: faultyAtItsEnd })).error).toEqual({
    message: 'The file is not UTF-8 text. Nothing was imported.',
    extensions: { code: 'BAD_USER_INPUT', option: 'encoding' },
  });
  expect(await catalogue()).toEqual(before);
});

describe.each([
  { database: 'postgres', node: stack.nodes[0], reader: stack.nodes[1], partial: 0 },
  { database: 'embedded', node: embedded, reader: embedded, partial: 100 },
])('on the $database database', ({ database, node, reader, partial }) => {
  const barrier = barriers[database];

  test('a file is previewed, imported, served by every node, exported and undone', async () => {
    const { headers } = await keyFor(node, 'Editor', 'EDITOR');
    const shops = async () => {
      const query =
        '{ searchShops(filter: { source: "weekly" }, orderBy: NAME_ASC) { edges { node { id name city } } } }';
      return (await reader.read(query)).searchShops.edges.map((edge) => edge.node);
    };
    const summary = async () => (await shops()).map(({ name, city }) => `${name} ${city}`);
    await reportOf(node, 'import', { name: 'weekly-2026-06-28.csv', body: shopsCsv(3), headers });
    const before = await summary();
    expect(before).toEqual(['Store 1 Hull', 'Store 2 Hull', 'Store 3 Hull']);

    const body = 'id,name,town\n1,Store 1,York\n2,Store 2,York\n4,Store 4,York\n4,Again,York\n';
    const next = { name: 'C:\\files\\next\u001b\u202e.csv', source: 'weekly', prune: true, body, headers };
    const { changes, ...preview } = await reportOf(node, 'preview', next);
    expect(preview).toMatchObject({ created: 1, updated: 2, deleted: 1, rejected: 1 });
    expect(changes).toContainEqual(
      expect.objectContaining({
        name: 'Store 1',
        fields: [{ field: 'city', before: 'Hull', after: 'York' }],
      }),
    );
    expect(await summary()).toEqual(before);

    const report = await reportOf(node, 'import', next);
    expect(await summary()).toEqual(['Store 1 York', 'Store 2 York', 'Store 4 York']);
    expect(report).toEqual({ ...preview, dryRun: false, importId: expect.any(String) });
    expect(await lastImport(reader)).toMatchObject({
      id: report.importId,
      file: 'next.csv',
      startedBy: 'Editor',
      finished: true,
    });

    const exported = await download(node, 'format=geojson&source=weekly', headers);
    expect(exported.headers.get('content-disposition')).toMatch(
      /^attachment; filename="shops-[\d-]+\.geojson"$/,
    );
    expect((await exported.json()).features.map(({ properties }) => properties.externalId)).toEqual([
      '1',
      '2',
      '4',
    ]);

    const [, { id }] = await shops();
    await node.must(`mutation { updateShop(id: ${id}, input: { city: "Leeds" }) { id } }`);
    expect(await reportOf(node, 'undo', { id: report.importId, headers })).toEqual({
      ...{ removed: 1, reverted: 1, restored: 1 },
      ...{ kept: 1, keptShops: [{ id, name: 'Store 2' }], keptCategories: 0 },
    });
    expect(await summary()).toEqual(['Store 1 Hull', 'Store 2 Leeds', 'Store 3 Hull']);
  });

  test('halfway through an import the node serves, its client may leave, and others wait or lose their key', async () => {
    const unread = await newShop(node, 'Unread');
    const hold = barrier.holdAt('Adding');
    const leave = new AbortController();
    const file = { source: 'held', body: `name,city\n${'Twin,Hull\n'.repeat(250)}` };
    const job = startJob(node, 'import', { ...file, signal: leave.signal });
    await hold.reached();
    const second = startJob(reader, 'import', file);
    const { id, headers } = await keyFor(node, 'Leaver', 'EDITOR');
    const revoked = [
      startJob(node, 'import', { source: 'held', body: shopsCsv(1), prune: true, force: true, headers }),
      startJob(node, 'undo', { id: 1, headers }),
    ];
    await until('them to wait', () => revoked.every(({ lines }) => lines.length > 0));
    await reader.must(`mutation { revokeKey(id: "${id}") }`);

    // Two heartbeats outlast a lease.
    const lines = job.lines.length;
    await until('heartbeats', () => job.lines.length >= lines + 2);
    expect(await node.metric('follower_lag_seconds')).toBeLessThan(1);
    expect(await node.name(unread)).toBe('Unread');
    await node.rename(unread, 'Written');
    expect([await reader.name(unread), await countOf(reader, 'held')]).toEqual(['Written', partial]);

    for (const { last } of revoked) expect((await last).error.extensions.code).toBe('UNAUTHENTICATED');

    leave.abort();
    await expect(job.last).rejects.toThrow('aborted');
    await node.http('/healthz');
    hold.release();
    expect((await second.last).report).toMatchObject({ created: 0, unchanged: 250 });
    expect(await lastImport(reader)).toMatchObject({ source: 'held', created: 250, finished: true });
    await expect.poll(() => countOf(reader, 'held')).toBe(250);
  });

  test('an import whose process dies says what it has left, and can be finished', async () => {
    const file = { source: 'cut', body: shopsCsv(160).replaceAll('\n', '\nx').slice(0, -1) };
    const hold = barrier.holdAt('Adding');
    const job = startJob(node, 'import', file);
    process.kill(await hold.reached(), 'SIGKILL');
    const { error } = await job.last;
    hold.release();

    expect(await countOf(reader, 'cut')).toBe(partial);
    const last = await lastImport(reader);
    if (partial > 0) {
      expect(last).toMatchObject({ source: 'cut', created: partial, finished: false });
      expect(error.message).toContain(`Import it again to finish, or undo import ${last.id}.`);
      expect(await reportOf(node, 'import', file)).toMatchObject({
        created: 160 - partial,
        unchanged: partial,
      });
    } else
      expect([last.source, error.message]).toEqual(['held', expect.stringMatching(/Nothing was imported.$/)]);
  });

  test('a running import is shown by any node, and cancelled there leaves nothing', async () => {
    const hold = barrier.holdAt('Adding');
    const job = startJob(node, 'import', { name: 'cancelled.csv', body: shopsCsv(250) });
    await hold.reached();
    const running = async () => {
      const { imports } = await (await fetch(`${reader.url}/transfer/running`, { headers: AS_ADMIN })).json();
      return imports.filter(({ hasEnded }) => !hasEnded);
    };
    await expect.poll(running).toMatchObject([{ file: 'cancelled.csv', progress: { step: 'Adding' } }]);
    const [{ id }] = await running();
    expect(job.lines[0].id).toBe(id);

    expect((await transfer(reader, 'cancel', { id, headers: {} })).status).toBe(401);
    expect((await transfer(reader, 'cancel', { id: 'other' })).status).toBe(404);
    expect(await transfer(reader, 'cancel', { id })).toMatchObject({ hasEnded: true });
    const rest = partial ? 'What it had written was undone.' : 'Nothing was imported.';
    expect((await job.last).error).toEqual({
      message: `The import was cancelled. ${rest}`,
      extensions: { code: 'CANCELLED' },
    });
    expect([await countOf(reader, 'cancelled'), await running()]).toEqual([0, []]);
  });

  test('a preview ends with its client, also inside a transaction', async () => {
    const hold = barrier.holdAt('Comparing');
    const leave = new AbortController();
    const job = startJob(node, 'preview', {
      source: 'weekly',
      body: shopsCsv(3, 'York'),
      signal: leave.signal,
    });
    const pid = await hold.reached();
    leave.abort();
    await expect(job.last).rejects.toThrow('aborted');
    await until('the job to end', () => !isRunning(pid));
    expect(await reader.name(await newShop(node, 'After'))).toBe('After');
  });
});

// These two are here because a new embedded database takes seconds to make.

test('the embedded database keeps history', async () => {
  const staff = staffOf(embedded);
  const id = await staff.create({ name: 'First', categoryIds: [await staff.category('Inns')] });
  await staff.update(id, { name: 'Edited' });
  await staff.delete(id);
  const [deletion, update, creation] = await staff.revisions({ shopId: id });
  expect((await staff.last(1)).changes).toMatchObject({ name: ['Anchor Café', null] });
  expect(await staff.revert(deletion)).toMatchObject({ name: 'Edited', categories: [{ name: 'Inns' }] });
  expect(await staff.revert(creation)).toMatchObject({ code: 'CONFLICT' });
  expect(await staff.revert(update)).toMatchObject({ name: 'First' });
  expect(await staff.revert(creation)).toBeNull();
});

test('copy moves the embedded database to Postgres with its ids, edits, deletions, history and keys', async () => {
  const target = await testStack({ shops: 0 });
  const copy = (folder) => breakwater(['copy'], { DATA_DIR: folder, DATABASE_URL: target.url });
  const refused = copy(scratchFolder(scope));
  const staff = staffOf(embedded);
  await staff.create({ name: 'Exact', location: { latitude: 50.123456789012344, longitude: 1 } });
  await staff.delete(await staff.create({ name: 'Last', source: 'weekly' }));
  await embedded.process.stop('SIGTERM');
  expect((await refused).stderr).toContain('There is no embedded database');

  const tables = [
    'deleted_shops',
    'keys',
    'imports',
    'readings',
    'action_effects',
    'action_parts',
    'undos',
    'revisions',
  ].map((name) => `breakwater.${name}`);
  const everything = `select ${['shops', 'categories', ...tables].map(
    (table) => `(select jsonb_agg(t order by to_jsonb(t))::text from ${table} t) as "${table}"`,
  )}`;
  const database = await openEmbedded(DATA_DIR);
  const file = join(DATA_DIR, 'direct.csv');
  writeFileSync(file, 'id,name\n1,In one transaction');
  await runImport(database, await planImport(file, {}), new Report(), { progress() {} });
  const [before] = await withConnection(database, async (db) => {
    await db.execute(`update shops set attributes = '{"long": 9007199254740993}' where name = 'Exact'`);
    const prune = async (tx) => {
      expect(await pruneHistory(tx, -1000)).toBeGreaterThan(400);
      tx.rollback();
    };
    await expect(db.transaction(prune)).rejects.toThrow('Rollback');
    return rowsOf(db, everything);
  });
  await expect(copyCatalog(database, connectPostgres(stack.url))).rejects.toThrow('must be empty');
  await database.close();

  expect(await copy(DATA_DIR)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Copied 4\d\d shops/),
  });
  expect(Object.values(before)).not.toContain(null);
  await target.sql.begin(async (tx) => {
    await tx`set local time zone 'UTC'`;
    expect(await tx.unsafe(everything)).toEqual([before]);
  });
  const [{ id }] = await target.sql`insert into shops default values returning id`;
  expect(await target.sql`select kind from breakwater.revisions where shop_id = ${id}`).toEqual([
    { kind: 'CREATED' },
  ]);
  expect(await undoImport(target.url, 1, 100)).toMatchObject({ restored: 50 });
});
