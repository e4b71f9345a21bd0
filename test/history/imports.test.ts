import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { addSampleShops } from '../../src/catalog/samples.js';
import { withConnection } from '../../src/db/database.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { grantsTo, newRole } from '../hosting/host.js';
import { postgresPort } from '../support/fixtures.js';
import { databaseUrl } from '../support/postgres.js';
import { until } from '../support/processes.js';
import { importer } from '../transfer/importer.js';
import { FORGET_HISTORY, isBlocked, staffOf, undoImport } from './history.js';

const { stack, sql, load } = await importer();
const role = await newRole();
await sql.unsafe(grantsTo(role));
/** With no more rights than the docs give a node. */
const nodeUrl = databaseUrl(postgresPort, stack.database, role);
const node = await stack.addNode({ DATABASE_URL: nodeUrl });
const staff = staffOf(node);
beforeEach(() => sql.unsafe(FORGET_HISTORY));

const csv = (...rows) => ['id,name,phone,category', ...rows].join('\n');
const FIRST = csv('a,Anchor,1,Cafés', 'b,Bollard,2,Cafés', 'c,Capstan,3,Bars', 'd,Drift,4,Bars');
const SECOND = csv(
  'a,Anchor,10,Cafés',
  'b,Bollard,20,Pubs',
  'c,Capstan,3,Bars',
  'e,Estuary,5,Inns',
  'f,Foghorn,6,Pubs',
);
const PRUNE = { source: 'shops', prune: true };
const undo = (id, size) => undoImport(nodeUrl, id, size);
const names = async (table) => (await sql`select name from ${sql(table)} order by name`.values()).flat();

/** All that a later import can depend on. */
const state = async () =>
  Promise.all(
    ['shops', 'categories', 'breakwater.deleted_shops'].map((table) =>
      sql.unsafe(`select to_jsonb(t) - 'version' - 'updated_at' from ${table} t order by id`).values(),
    ),
  );

test('an import is listed with its counts and revisions, unless it changed nothing', async () => {
  await load(FIRST);
  await load(FIRST);
  await load(SECOND, { ...PRUNE, dryRun: true });
  await load(SECOND, PRUNE);
  const { imports } = await node.must(
    '{ imports { id source file startedBy created updated deleted finished undoneAt } }',
  );
  const common = { source: 'shops', file: 'shops.csv', startedBy: 'app', finished: true, undoneAt: null };
  expect(imports).toMatchObject([
    { ...common, created: 2, updated: 2, deleted: 1 },
    { ...common, created: 4, updated: 0, deleted: 0 },
  ]);
  const revisions = await staff.revisions({ importId: imports[0].id }, 2);
  expect(revisions.map(({ author, kind, shopName }) => `${author} ${kind} ${shopName}`).sort()).toEqual(
    ['CREATED Estuary', 'CREATED Foghorn', 'DELETED Drift', 'UPDATED Anchor', 'UPDATED Bollard'].map(
      (each) => `shops ${each}`,
    ),
  );
  expect(await staff.revisions({ importId: imports[0].id, shopId: 1 })).toMatchObject([
    { changes: { phone: ['1', '10'] } },
  ]);
});

test.for([1, 1000])(
  'undoing in steps of %i leaves all as it was, so the file does the same again',
  async (size) => {
    await load(FIRST);
    await staff.update(1, { phone: 'edited', name: 'Edited' });
    await staff.delete(3);
    const before = await state();
    const options = { ...PRUNE, restore: true };
    const { said, created, updated, deleted, categoriesCreated } = await load(SECOND, options);
    expect(said.join()).toMatch(/restored.*editKept.*editReplaced/);

    expect(await undo(2, size)).toEqual({ removed: 3, reverted: 2, restored: 1, kept: [] });
    expect(await state()).toEqual(before);
    expect(await staff.last(1)).toMatchObject({ author: 'Undoer', importId: null });
    await expect(undo(2)).rejects.toThrow('undone already');
    await expect(undo(9)).rejects.toThrow('no import');
    expect(await load(SECOND, options)).toMatchObject({
      said: { length: said.length },
      created,
      updated,
      deleted,
      categoriesCreated,
    });
  },
);

test('imports are undone one after another, back to the samples, which the next one replaces again', async () => {
  await withConnection(connectPostgres(stack.url), addSampleShops);
  expect((await staff.last(1)).author).toBe('sample');
  const samples = await state();
  await load(FIRST);
  await load(SECOND, PRUNE);
  await undo(2);
  expect(await undo(1, 20)).toEqual({ removed: 4, reverted: 0, restored: 50, kept: [] });
  expect(await state()).toEqual(samples);
  await load(FIRST);
  expect(await names('categories')).toEqual(['Bars', 'Cafés']);
  expect(await names('shops')).toHaveLength(4);
});

test("a sample gets the import's category of the same name, where an edited shop keeps that one", async () => {
  await withConnection(connectPostgres(stack.url), addSampleShops);
  await load(FIRST);
  await staff.update(51, { phone: 'edited' });
  expect((await undo(1, 20)).kept).toEqual(['Anchor']);
  expect(
    await sql`select from shops s join categories c on c.id = any(category_ids) where c.name = 'Cafés'`,
  ).toHaveLength(11);
});

test('samples get their categories back though the import took their ids', async () => {
  await withConnection(connectPostgres(stack.url), addSampleShops);
  await load('id,name,type_id,x,y,avg_price,sold,comments,score\n1,Kept,1,120,30,1,1,1,40');
  expect(await sql`select from categories where id = 1 and name = 'Type 1'`).toHaveLength(1);
  await sql`update shops set phone = 'edited'`;
  await undo(1, 100);
  const sizes = sql`select c.name, count(*)::int from shops join categories c on c.id = any(category_ids) group by 1`;
  expect(Object.fromEntries(await sizes.values())).toMatchObject({ 'Type 1': 1, Cafés: 10, Bakeries: 10 });
});

test('shops that have changed since are left and named, with the categories that they use', async () => {
  await load(FIRST);
  await load(SECOND, PRUNE);
  await staff.update(1, { city: 'Bath' });
  await sql`update shops set hidden = true where name = 'Estuary'`;
  await staff.create({ name: 'In its place', source: 'shops', externalId: 'd' });
  await staff.delete(6);
  // An edit that was taken back is none.
  await staff.update(2, { phone: 'edited' });
  await staff.revert(await staff.last(2));

  expect(await undo(2)).toEqual({
    removed: 0,
    reverted: 1,
    restored: 0,
    kept: ['Drift', 'Estuary', 'Anchor'],
  });
  expect(await names('categories')).toEqual(['Bars', 'Cafés', 'Inns']);
  expect(await load(SECOND)).toMatchObject({
    created: 0,
    updated: 1,
    counts: { keptDeleted: 1, editKept: 0 },
  });
});

test('an edit that commits while the undoing waits is kept', async () => {
  await load(FIRST);
  const { undoing } = await sql.begin(async (tx) => {
    await tx`update shops set name = 'Raced' where id = 2`;
    const undoing = undo(1);
    await until('the undoing to wait', () => isBlocked(sql));
    return { undoing };
  });
  expect(await undoing).toMatchObject({ removed: 3, kept: ['Raced'] });
});

test('a hidden shop that was pruned comes back by an undo, and is remembered again when its return is undone', async () => {
  await load(FIRST);
  await staff.update(4, { hidden: true });
  const before = await state();
  await load(SECOND, PRUNE);
  const pruned = await state();
  await load(FIRST);
  await undo(3);
  expect(await state()).toEqual(pruned);
  await undo(2);
  expect(await state()).toEqual(before);
});

test('the revisions of a deleted shop do not reach a new one with its id', async () => {
  await load(csv('a,Anchor,,'));
  await staff.update(1, { hidden: true });
  const [hiding, creation] = await staff.revisions({ shopId: 1 });
  await sql`delete from shops`;
  await sql`insert into shops (id, name, source, external_id, hidden) values (1, 'Anchor', 'shops', 'a', true)`;
  const refusal = { code: 'CONFLICT', message: expect.stringContaining('has been deleted') };
  expect(await staff.revert(hiding)).toMatchObject(refusal);
  await staff.update(1, { hidden: false });
  expect(await staff.revert(creation)).toMatchObject(refusal);
  expect(await undo(1)).toMatchObject({ removed: 0 });
});

test('a shop that is brought back keeps its edits, and is known to its file', async () => {
  await load(FIRST);
  await staff.update(1, { phone: 'edited' });
  await staff.delete(1);
  await staff.revert(await staff.last(1));
  expect(await load(FIRST)).toMatchObject({
    created: 0,
    updated: 0,
    counts: { keptDeleted: 0, editKept: 1 },
  });
});

test("a user's own columns disturb nothing, whatever their names, and come back with a shop", async () => {
  await load(FIRST);
  await load(SECOND, PRUNE);
  const own =
    'who moment import kind before after author place content present recorded shop r o n s c e was'.split(
      ' ',
    );
  const alter = (change) => sql.unsafe(`alter table shops ${own.map(change)}`);
  await alter((name) => `add ${name} text not null default 'default'`);
  onTestFinished(() => alter((name) => `drop ${name}`));

  const id = await staff.create({ name: 'Own', categoryIds: [1] });
  await sql`update shops set kind = 'mine', phone = '1' where id = ${id}`;
  await staff.delete(id);
  const [deletion, update, creation] = await staff.revisions({ shopId: id });
  expect(update.changes).toEqual({ phone: [null, '1'] });
  await staff.revert(deletion);
  expect(await sql`select kind from shops where id = ${id}`).toEqual([{ kind: 'mine' }]);
  await staff.revert(update);
  expect((await staff.revisions({ shopId: id })).at(-1).changes).toEqual({
    name: [null, 'Own'],
    categoryIds: [null, ['1']],
  });
  expect(await staff.revert(creation)).toBeNull();
  expect(await undo(2)).toEqual({ removed: 2, reverted: 2, restored: 1, kept: [] });
});
