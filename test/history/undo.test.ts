import { beforeEach, expect, test } from 'vitest';
import { joinAction, newAction } from '../../src/catalog/history/actions.js';
import { withConnection } from '../../src/db/database.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { range } from '../support/client.js';
import { until } from '../support/processes.js';
import { importer } from '../transfer/importer.js';
import { FORGET_HISTORY, isBlocked, staffOf, undoInSteps } from './history.js';

const { stack, sql, load } = await importer();
const [node, other] = await Promise.all([stack.addNode(), stack.addNode()]);
const staff = staffOf(node);

beforeEach(() =>
  sql.unsafe(`truncate shops, categories restart identity;
    insert into categories (name) values ('Cafés'), ('Bars');
    insert into shops (name, category_ids) select 'Shop ' || n, '{1}' from generate_series(1, 5) n; ${FORGET_HISTORY}`),
);

const column = async (name, table = 'shops') =>
  (await sql`select ${sql(name)}::text from ${sql(table)} order by id`.values()).flat();
const undone = (reverted, kept = 0, keptCategories = 0) => ({ reverted, kept, keptCategories });
const bulk = async (ids, input) =>
  (
    await node.must(
      `mutation { updateShops(ids: [${ids}], input: { ${input} }) { id } lastAction { id shopCount } }`,
    )
  ).lastAction;
const deleteCategory = async (id) =>
  (await node.must(`mutation { deleteCategory(id: ${id}) lastAction { id shopCount } }`)).lastAction;
/** Runs a write, and gives its action. */
const acting = async (write) => {
  await write;
  return staff.lastAction();
};
const csv = (...rows) => ['id,name,phone,category', ...rows].join('\n');

test('a bulk edit is one action, whose undo keeps later edits, can be finished and can be undone', async () => {
  await staff.update(5, { categoryIds: [2] });
  const action = await bulk(range(1, 5), 'categoryIds: [2]');
  expect(action.shopCount).toBe(4);
  expect(await bulk([1], 'categoryIds: [2]')).toBeNull();
  await staff.update(1, { phone: 'later' });
  const later = await acting(staff.update(2, { categoryIds: [] }));

  expect(await staff.undo(action)).toEqual(undone(3, 1));
  expect(await column('category_ids')).toEqual(['{1}', '{}', '{1}', '{1}', '{2}']);
  expect((await other.read('{ shop(id: 1) { phone categories { id } } }')).shop).toEqual({
    phone: 'later',
    categories: [{ id: '1' }],
  });
  const [undo, , , listed] = await staff.actions();
  expect(undo).toMatchObject({ undoes: action.id, shopCount: 3, author: 'ADMIN_TOKEN', undoneAt: null });
  expect(listed).toMatchObject({
    fields: ['categoryIds'],
    kinds: ['UPDATED'],
    keptCount: 1,
    undoneAt: expect.any(String),
  });
  const kept = `{ revisions(actionId: ${action.id}, kept: true) { edges { node { shopId undone } } } }`;
  expect((await node.must(kept)).revisions.edges).toEqual([{ node: { shopId: '2', undone: false } }]);

  await staff.undo(later);
  expect(await staff.undo(action)).toEqual(undone(1));
  expect((await node.must(kept)).revisions.edges).toEqual([]);
  expect(await staff.undo(action)).toMatchObject({
    code: 'CONFLICT',
    message: expect.stringContaining('already'),
  });

  expect(await staff.undo(undo)).toEqual(undone(3));
  expect((await staff.actions()).find(({ id }) => id === action.id).undoneAt).toBeNull();
  expect(await staff.undo(action)).toEqual(undone(3));
});

test('a transaction of plain SQL is one action, and each of its shops goes back whole or not at all', async () => {
  const action = await acting(
    sql.unsafe(`update shops set name = 'Draft' where id <= 2; update shops set phone = '1' where id <= 3;
      insert into shops (name) values ('Brief'), ('New'); delete from shops where id in (3, 4, 6);
      insert into shops (id, name) values (4, 'Reloaded')`),
  );
  expect(action).toMatchObject({ shopCount: 6, author: 'app', fields: ['name', 'phone'] });
  await staff.update(2, { name: 'Final' });
  expect(await undoInSteps(stack.url, { actionId: action.id }, 2)).toEqual({
    removed: 1,
    reverted: 2,
    restored: 1,
    kept: ['Final'],
  });
  expect(await column('name')).toEqual(['Shop 1', 'Final', 'Shop 3', 'Shop 4', 'Shop 5']);
  expect(await column('phone')).toEqual([null, '1', null, null, null]);
});

test("a foreign key of the user's own that forbids a deletion or an undo is named", async () => {
  const action = await acting(sql`insert into shops (name) values ('Ordered from')`);
  await sql.unsafe('create table orders (shop bigint references shops); insert into orders values (6)');
  const { json } = await node.admin('mutation { deleteShop(id: 6) }');
  const refusals = [{ ...json.errors[0], ...json.errors[0].extensions }, await staff.undo(action)];
  await sql`drop table orders`;
  for (const refusal of refusals)
    expect(refusal).toMatchObject({ code: 'CONFLICT', message: expect.stringContaining('"orders"') });
});

test('transactions that join an action are undone in one step', async () => {
  const id = await withConnection(connectPostgres(stack.url), async (db) => {
    const action = await newAction(db);
    for (const shop of [1, 2]) {
      await db.transaction(async (tx) => {
        await joinAction(tx, action, 'geocode');
        await tx.execute(`update shops set latitude = 1, longitude = 1 where id = ${shop}`);
      });
      await staff.update(3, { phone: String(shop) });
    }
    return action;
  });
  expect(await staff.actions('author: "Geocode"')).toMatchObject([
    { id, shopCount: 2, fields: ['location'] },
  ]);
  expect(await staff.undo({ id })).toEqual(undone(2));
});

test('updates that share a commit stay actions of their own', async () => {
  const { writes } = await sql.begin(async (tx) => {
    await tx`select from shops where id = 1 for update`;
    const first = staff.update(1, { phone: '1' });
    await until('the update to wait', () => isBlocked(sql));
    const query = 'mutation ($id: ID!) { updateShop(id: $id, input: { phone: "1" }) { id } }';
    await Promise.all(range(2, 4).map((id) => node.must(query, { id })));
    return { writes: first };
  });
  await writes;
  expect((await sql`select distinct xmin::text from shops`).length).toBeLessThan(5);
  expect((await staff.actions('field: "phone"')).map(({ shopCount }) => shopCount)).toEqual([1, 1, 1, 1, 1]);
});

test('an undo does not show a shop that was hidden anew, or bring back one that was deleted anew', async () => {
  const hiding = await bulk([1, 2], 'hidden: true');
  const showing = await bulk([1], 'hidden: false');
  const again = await bulk([1], 'hidden: true');
  expect(await staff.undo(hiding)).toEqual(undone(1, 1));
  expect(await column('hidden')).toEqual(['true', 'false', 'false', 'false', 'false']);
  for (const action of [again, showing, hiding]) expect(await staff.undo(action)).toEqual(undone(1));

  await staff.delete(3);
  const deletion = await staff.last(3);
  await staff.revert(deletion);
  await staff.update(3, { hidden: true });
  await staff.delete(3);
  expect((await staff.revert(deletion)).message).toMatch(/deleted since/);
});

test('a pruned shop does not come back in public when its record has made a hidden one since', async () => {
  await load(csv('a,Anchor,,', 'b,Bollard,,'));
  const prune = () => acting(load(csv('b,Bollard,,'), { source: 'shops', prune: true, force: true }));
  const first = await prune();
  await load(csv('a,Anchor,,', 'b,Bollard,,'));
  await sql`update shops set hidden = true where external_id = 'a'`;
  await prune();
  expect(await staff.undo(first)).toEqual(undone(0, 1));
});

test('two imports that are undone oldest first leave nothing behind', async () => {
  const first = await acting(load(csv('a,Anchor,1,Inns', 'b,Bollard,2,Inns', 'c,Capstan,3,Inns')));
  const second = await acting(
    load(csv('a,Anchor,10,Inns', 'c,Capstan,3,Inns', 'd,Drift,4,Pubs'), {
      source: 'shops',
      prune: true,
      force: true,
    }),
  );
  expect(second).toMatchObject({ author: 'app', file: 'shops.csv', shopCount: 3 });
  expect(await staff.undo(first)).toEqual(undone(1, 1, 1));
  expect(await staff.undo(second)).toEqual(undone(3));
  expect((await staff.actions()).at(-1)).toMatchObject({ keptCount: 2, keptCategoryCount: 1 });
  expect(await staff.undo(first)).toEqual(undone(2));
  expect([await column('id'), await column('name', 'categories')]).toEqual([
    ['1', '2', '3', '4', '5'],
    ['Cafés', 'Bars'],
  ]);
});

test('categories have history, and a deleted one comes back to its shops', async () => {
  const creation = await acting(staff.category('Pubs'));
  await staff.update(1, { categoryIds: [3, 1] });
  const renaming = await acting(
    node.must('mutation { updateCategory(id: 1, input: { name: "Tea" }) { id } }'),
  );
  expect(renaming).toMatchObject({
    author: 'ADMIN_TOKEN',
    shopCount: 0,
    categories: [
      { kind: 'UPDATED', name: 'Tea', changes: [{ field: 'name', before: 'Cafés', after: 'Tea' }] },
    ],
  });
  const deletion = await deleteCategory(1);
  expect(deletion.shopCount).toBe(5);
  expect(await staff.actions('categoryId: 1')).toHaveLength(2);

  expect(await staff.undo(renaming)).toEqual(undone(0, 0, 1));
  expect(await staff.undo(deletion)).toEqual(undone(5));
  expect(await staff.undo(renaming)).toEqual(undone(0));
  expect(await staff.undo(creation)).toEqual(undone(0, 0, 1));
  expect((await other.read('{ shop(id: 1) { categories { name } } }')).shop.categories).toEqual([
    { name: 'Pubs' },
    { name: 'Cafés' },
  ]);

  const again = await deleteCategory(1);
  const namesake = await staff.category('cafés');
  expect(await staff.undo(again)).toEqual(undone(5));
  expect((await column('category_ids')).slice(0, 2)).toEqual([`{3,${namesake}}`, `{${namesake}}`]);
});

test('a feed does not bring a deleted category back, or lose an edit over it', async () => {
  const file = csv('a,Anchor,1,Inns', 'b,Bollard,2,Inns;Pubs', 'c,Capstan,3,Inns');
  await load(file);
  await staff.update(8, { addCategoryIds: [2] });
  const deletion = await deleteCategory(3);
  const imported = async () => (await column('category_ids')).slice(5);
  expect(await load(file)).toMatchObject({
    unchanged: 3,
    categoriesCreated: 0,
    warnings: [expect.stringContaining('"Inns" was deleted')],
  });
  const next = `${file.replace('1,Inns', '1,Pubs;inns')}\nd,Drift,4,Inns`;
  expect(await load(next)).toMatchObject({ created: 1, updated: 1, categoriesCreated: 0 });
  expect(await load(next)).toMatchObject({ unchanged: 4 });
  expect(await imported()).toEqual(['{4}', '{4}', '{2}', '{}']);

  expect(await staff.undo(deletion)).toEqual(undone(2, 1));
  expect(await load(next)).toMatchObject({ updated: 2, warnings: [] });
  expect(await imported()).toEqual(['{4,3}', '{3,4}', '{3,2}', '{3}']);

  await deleteCategory(3);
  expect(await load(next, { restore: true })).toMatchObject({ categoriesCreated: 1 });
  const types = () => load('id,name,icon,sort\n70,Spas,spa.png,1', { name: 'types.csv' });
  await types();
  await deleteCategory(70);
  expect(await types()).toMatchObject({ created: 0 });
});

test('deleting a category may take longer than a request may', async () => {
  const hasty = await stack.addNode({ REQUEST_DEADLINE: '2s' });
  await sql.unsafe(`create function slowly() returns trigger language plpgsql as 'begin perform pg_sleep(2.1); return null; end';
    create trigger slowly after delete on categories execute function slowly()`);
  const { lastAction } = await hasty.must('mutation { deleteCategory(id: 1) lastAction { shopCount } }');
  await sql`drop function slowly cascade`;
  expect(lastAction).toEqual({ shopCount: 5 });
});

test('actions are filtered and paged, with a statement for each level', async () => {
  await bulk([1, 2], 'phone: "1"');
  await sql`update shops set city = 'Bath', phone = '1' where id >= 2`;
  await staff.delete(1);
  const found = async (filter) => (await staff.actions(filter)).map(({ shopCount }) => shopCount);
  expect(await found('shopId: 1')).toEqual([1, 2]);
  expect(await found('field: "phone"')).toEqual([4, 2]);
  expect(await found('field: "phone", shopId: 2')).toEqual([2]);
  expect(await found('author: "app"')).toEqual([4]);
  expect(await found('author: "admin_token", field: "city"')).toEqual([]);
  const { pageInfo } = (await node.must('{ actions(first: 1) { pageInfo { endCursor hasNextPage } } }'))
    .actions;
  expect(await found(`after: "${pageInfo.endCursor}"`)).toEqual([4, 2]);
  const latest = `{ actions(shopId: 2) { edges { node { latest { shopId changes { field } } } } } }`;
  expect((await node.must(latest)).actions.edges.map((edge) => edge.node.latest)).toEqual([
    [{ shopId: '2', changes: [{ field: 'city' }] }],
    [{ shopId: '2', changes: [{ field: 'phone' }] }],
  ]);
  expect(await stack.counting(() => node.must(latest), /"revisions"/)).toBe(3);
  expect((await node.must('{ authors }')).authors).toEqual(['ADMIN_TOKEN', 'app']);
});

test('one idempotencyKey makes one shop, on any node', async () => {
  const create = async (through, input, key = 'k') => {
    const { json } = await through.admin(
      `mutation { createShop(input: { ${input} }, idempotencyKey: "${key}") { id } }`,
    );
    return json.errors?.[0].message ?? json.data.createShop.id;
  };
  const ids = await Promise.all(
    [node, other, node, other].map((each) => create(each, 'name: "A", attributes: { a: 1, b: 2 }')),
  );
  ids.push(await create(other, 'attributes: { b: 2, a: 1 }, name: "A"'));
  expect([...new Set(ids)]).toEqual(await column('id').then((all) => all.slice(5)));
  expect(await staff.actions()).toMatchObject([{ author: 'ADMIN_TOKEN', kinds: ['CREATED'] }]);
  expect(await create(node, 'name: "B"')).toMatch(/from another input/);
  const unique = 'name: "U", source: "s", externalId: "1"';
  expect(await create(node, unique, 'u')).toBe(await create(other, unique, 'u'));
  expect(await create(node, unique, 'v')).toMatch(/Another shop has this source/);
  await staff.delete(ids[0]);
  expect(await create(node, 'name: "A", attributes: { a: 1, b: 2 }')).toMatch(/has been deleted/);
});
