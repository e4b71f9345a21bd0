import { expect, test } from 'vitest';
import { partOfEach } from '../../src/catalog/field.js';
import { SHOP_FIELDS } from '../../src/catalog/shop-fields.js';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { until } from '../support/processes.js';
import { isBlocked, staffOf } from './history.js';

const stack = await fileStack({ shops: 0, nodes: 2, env: { ID_SECRET: 'c4f1a7e09b3d52866e1f0a9d7b45c238' } });
const { sql } = stack;
const [node, other] = stack.nodes;
const staff = staffOf(node);
const sides = (input, side) =>
  Object.fromEntries(Object.entries(input).map(([field, value]) => [field, side(value)]));

test('every field is given as UpdateShopInput takes it, and comes back with its shop', async () => {
  const { latitude, longitude, locationAccuracy, ...examples } = partOfEach(SHOP_FIELDS, 'example');
  await sql`insert into categories (id, name) values (9007199254740993, 'Long')`;
  const [{ id: category }] = (await node.read('{ categories { id } }')).categories;
  const input = { ...examples, location: { latitude, longitude }, categoryIds: [category] };
  const id = await staff.create(input);
  const row = async () =>
    (
      await sql`select (to_jsonb(s) - '{version,updated_at,imported_values}'::text[])::text as row from shops s`
    )[0].row;
  const original = await row();
  await staff.update(id, { ...sides(input, () => null), name: 'Bare' });
  await staff.delete(id);

  const [deletion, update, creation] = await staff.revisions({ shopId: id });
  expect(creation).toMatchObject({
    kind: 'CREATED',
    shopId: id,
    shopName: 'Bare',
    author: 'ADMIN_TOKEN',
    importId: null,
  });
  expect(creation.changes).toEqual(sides(input, (value) => [null, value]));
  expect(sides(update.changes, ([before]) => before)).toEqual(input);
  expect(deletion.changes).toEqual({ name: ['Bare', null] });

  expect(await staff.revert(deletion)).toMatchObject({ id, name: 'Bare', version: 3 });
  expect(await staff.revert(update)).toMatchObject({ categories: [{ name: 'Long' }] });
  expect(await row()).toBe(original);
  expect(await staff.revert(creation)).toBeNull();
  expect(await sql`select from shops`).toHaveLength(0);
});

test("a revert is its key's own write, which every node serves at once", async () => {
  const { token } = (await node.must('mutation { createKey(name: "Ada", role: EDITOR) { token } }'))
    .createKey;
  const id = await staff.create({ name: 'First' });
  await staff.update(id, { name: 'Second' });
  await other.warm(id);
  const revert = `mutation { revert(revisionId: ${(await staffOf(other).last(id)).id}) { name } }`;
  await node.query(revert, undefined, { authorization: `Bearer ${token}` });
  expect(await other.name(id)).toBe('First');
  expect(await staffOf(other).last(id)).toMatchObject({
    author: 'Ada',
    changes: { name: ['Second', 'First'] },
  });

  for (const query of ['{ revisions { edges { cursor } } }', '{ imports { id } }', revert]) {
    await node.admin(query);
    expect((await node.query(query)).code).toBe('UNAUTHENTICATED');
  }
});

test('a conflict names the fields that have changed since, and others do not stand in the way', async () => {
  const id = await staff.create({ name: 'A' });
  await staff.update(id, { name: 'B', phone: '1', location: { latitude: 1, longitude: 1 } });
  await staff.update(id, { city: 'Bath' });
  await staff.update(id, { name: 'C', location: { latitude: 1, longitude: 2 } });
  const [third, , first, creation] = await staff.revisions({ shopId: id });
  const refusal = await staff.revert(first);
  expect(refusal).toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/^location, name have changed/),
  });
  expect(Object.keys(refusal.fields)).toEqual(['location', 'name']);
  await staff.revert(third);
  expect(await staff.revert(first)).toMatchObject({ name: 'A' });
  expect((await staff.revert(creation)).message).toMatch(/^city has changed/);
  await staff.delete(id);
  expect((await staff.revert(first)).message).toMatch(/has been deleted/);
});

test.for(['CREATED', 'UPDATED'])('an edit that commits while a revert waits is kept: %s', async (kind) => {
  const id = await staff.create({ name: `Before ${kind}` });
  if (kind === 'UPDATED') await staff.update(id, { name: 'After' });
  const revision = await staff.last(id);
  const { reverting } = await sql.begin(async (tx) => {
    await tx`update shops set name = 'Raced' where id = (select max(id) from shops)`;
    const reverting = staff.revert(revision);
    await until('the revert to wait', () => isBlocked(sql));
    return { reverting };
  });
  expect(await reverting).toMatchObject({ code: 'CONFLICT', fields: { name: expect.any(String) } });
  expect(await node.name(id)).toBe('Raced');
});

test('a deleted shop comes back once, and not while another has its externalId', async () => {
  const input = { name: 'Twin', source: 'twins', externalId: 'T' };
  const id = await staff.create(input);
  await staff.delete(id);
  const [deletion, usurper] = [await staff.last(id), await staff.create(input)];
  expect((await staff.revert(deletion)).message).toMatch(/now has the externalId "T"/);
  expect(await sql`select from breakwater.deleted_shops where source = 'twins'`).toHaveLength(1);
  await staff.delete(usurper);
  expect(await staff.revert(deletion)).toMatchObject({ id });
  expect(await sql`select from breakwater.deleted_shops where source = 'twins'`).toHaveLength(0);
  expect((await staff.revert(deletion)).message).toMatch(/has this id again/);
});

test('categories that have been deleted stay off', async () => {
  const [gone, kept] = [await staff.category('Gone'), await staff.category('Kept')];
  const [deleted, stripped] = [
    await staff.create({ name: 'D', categoryIds: [gone, kept] }),
    await staff.create({ name: 'S', categoryIds: [gone] }),
  ];
  await staff.delete(deleted);
  await node.must(`mutation { deleteCategory(id: "${gone}") }`);
  expect((await staff.revert(await staff.last(deleted))).categories).toEqual([{ name: 'Kept' }]);
  const stripping = await staff.last(stripped);
  expect(stripping).toMatchObject({ author: 'ADMIN_TOKEN', changes: { categoryIds: [[gone], []] } });
  expect((await staff.revert(stripping)).message).toMatch(/categories that it took off have been deleted/);
});

test('pages cover history once, with a statement for a page and one for its changes', async () => {
  const all = await staff.revisions();
  expect(await staff.revisions({}, 7)).toEqual(all);
  const { shopId } = all.at(-1);
  expect(await staff.revisions({ shopId }, 2)).toEqual(all.filter((each) => each.shopId === shopId));
  const count = (fields) =>
    stack.counting(
      () => node.must(`{ revisions { edges { node { ${fields} } } } }`),
      /"breakwater"\."revisions"/,
    );
  expect([await count('shopName'), await count('changes { field }')]).toEqual([1, 2]);
});

test.for([
  ['{ revisions(first: 101) { edges { cursor } } }', 'BAD_USER_INPUT', 'first must be from 0 to 100'],
  ['{ imports(first: -1) { id } }', 'BAD_USER_INPUT', 'first must be from 0 to 100'],
  ['{ revisions(after: "x") { edges { cursor } } }', 'BAD_USER_INPUT', 'after must be a cursor'],
  ['{ revisions(shopId: 1) { edges { cursor } } }', 'BAD_USER_INPUT', 'not the id of a shop'],
  ['{ revisions(importId: "") { edges { cursor } } }', 'BAD_USER_INPUT', 'not the id of an import'],
  [
    'mutation { revert(revisionId: "9223372036854775808") { id } }',
    'BAD_USER_INPUT',
    'not the id of a revision',
  ],
  ['mutation { revert(revisionId: 999999) { id } }', 'NOT_FOUND', 'no revision'],
])('%s is refused', async ([query, code, message]) => {
  expect(await node.admin(query)).toMatchObject({ code, text: expect.stringContaining(message) });
});

test('the values that one request loads are limited, over all its pages', async () => {
  await sql`insert into shops (attributes) values (jsonb_build_object('a', repeat('x', 6000000)))`;
  const pages = (count) =>
    `{ ${range(0, count).map((n) => `p${n}: revisions(first: 1) { edges { node { changes { field } } } }`)} }`;
  await node.must(pages(2));
  expect((await node.admin(pages(3))).json.errors[0].extensions.limit).toBe('answer');
});

test('a node prunes what is older than HISTORY_RETENTION', async () => {
  await stack.addNode({ HISTORY_RETENTION: '1s' });
  await until('history to be empty', async () => (await sql`select from breakwater.revisions`).length === 0);
});
