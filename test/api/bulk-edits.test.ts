import fc from 'fast-check';
import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';

const stack = await fileStack({ nodes: 2, shops: 2000 });
const [a, b] = stack.nodes;
const { sql } = stack;
await sql`insert into categories (name) select 'Category ' || n from generate_series(1, 60) n`;

const UPDATE = `mutation ($ids: [ID!]!, $input: UpdateShopInput!) {
  updateShops(ids: $ids, input: $input) { id phone attributes categories { id } } }`;
const update = (ids, input, node = a) => node.admin(UPDATE, { ids, input });
const remove = (ids) => a.admin('mutation ($ids: [ID!]!) { deleteShops(ids: $ids) }', { ids });
const everything = async () =>
  (await sql`select md5(string_agg(shops::text, '' order by id)) from shops`)[0].md5;

test('500 shops change in one statement, and every node has them when it answers', async () => {
  const ids = range(1, 500).reverse().map(String);
  await b.names(ids);
  const statements = await stack.counting(async () => {
    const { data } = await update(ids, { name: 'Renamed' });
    expect(data.updateShops.map(({ id }) => id)).toEqual(ids);
  }, /update "shops"/);
  expect([statements, new Set(await b.names(ids))]).toEqual([1, new Set(['Renamed'])]);
});

test('an id may repeat, and there may be none', async () => {
  expect((await update([2, 1, 2], { phone: '1' })).data.updateShops).toMatchObject([
    { id: '2' },
    { id: '1' },
  ]);
  expect((await update([], { phone: '1' })).data.updateShops).toEqual([]);
});

test('500 shops are deleted together', async () => {
  const ids = range(1501, 500).map(String);
  await b.names(ids);
  expect((await remove(ids)).data.deleteShops).toEqual(ids);
  expect(new Set(await b.names(ids))).toEqual(new Set([null]));
});

await update([700], { categoryIds: range(1, 50), attributes: { long: 'x'.repeat(65_000) } });
test.each([
  ['a missing shop', () => update([1, 9999, 2], { phone: '2' }), 'NOT_FOUND', '"9999"'],
  ['a missing shop to delete', () => remove([1, 9999]), 'NOT_FOUND', '"9999"'],
  ['a malformed id', () => update([1, 'x'], { phone: '2' }), 'BAD_USER_INPUT', '"x"'],
  ['501 ids', () => update(range(1, 501), { phone: '2' }), 'BAD_USER_INPUT', 'at most 500'],
  ['501 ids to delete', () => remove(range(1, 501)), 'BAD_USER_INPUT', 'at most 500'],
  [
    'a missing category',
    () => update([1, 2], { addCategoryIds: [1, 99] }),
    'BAD_USER_INPUT',
    'does not exist',
  ],
  ['a shared externalId', () => update([1, 2], { source: 's', externalId: 'e' }), 'CONFLICT', 'externalId'],
  ['too many categories', () => update([1, 700], { addCategoryIds: [51] }), 'BAD_USER_INPUT', '"700"'],
  [
    'too long attributes',
    () => update([1, 700], { mergeAttributes: { b: 'x'.repeat(600) } }),
    'BAD_USER_INPUT',
    '"700"',
  ],
  [
    'both kinds of categories',
    () => update([1], { categoryIds: [], addCategoryIds: [1] }),
    'BAD_USER_INPUT',
    'replaces',
  ],
  [
    'both kinds of attributes',
    () => update([1], { attributes: null, mergeAttributes: {} }),
    'BAD_USER_INPUT',
    'replaces',
  ],
  [
    'adding and removing one',
    () => update([1], { addCategoryIds: [1], removeCategoryIds: [1] }),
    'BAD_USER_INPUT',
    'same',
  ],
  ['a list to merge', () => update([1], { mergeAttributes: [1] }), 'BAD_USER_INPUT', 'JSON object'],
])('with %s nothing changes', async (_, write, code, message) => {
  const before = await everything();
  expect((await write()).json.errors).toMatchObject([
    { message: expect.stringContaining(message), extensions: { code } },
  ]);
  expect(await everything()).toBe(before);
});

test('an error lists every wrong field', async () => {
  const input = { name: ' ', rating: 6, location: { latitude: 91, longitude: 0 }, phone: '1' };
  expect((await update([1], input)).json.errors[0].extensions.fields).toEqual({
    name: 'It must not be blank.',
    rating: 'It must be from 0 to 5.',
    'location.latitude': 'It must be from -90 to 90.',
  });
});

/** Makes a change and holds its locks until `write` waits for them. */
async function overtaken(change, write) {
  let answer;
  await sql.begin(async (tx) => {
    await change(tx);
    answer = write();
    const waiting = () =>
      sql`select from pg_stat_activity where wait_event_type = 'Lock' and datname = ${stack.database}`;
    await expect.poll(waiting, { interval: 5 }).toHaveLength(1);
  });
  return answer;
}

test('a shop that is deleted while the write waits for it stops the whole write', async () => {
  const { code } = await overtaken(
    (tx) => tx`delete from shops where id = 802`,
    () => update([801, 802, 803], { name: 'Half' }),
  );
  expect([code, await b.names([801, 803])]).toEqual(['NOT_FOUND', ['Shop 801', 'Shop 803']]);
});

test('merging keeps what another writer added meanwhile', async () => {
  const { data } = await overtaken(
    (tx) => tx`update shops set attributes = '{"theirs": 1}', category_ids = '{2}' where id = 810`,
    () => update([810], { mergeAttributes: { ours: 2 }, addCategoryIds: [1] }),
  );
  expect(data.updateShops).toMatchObject([
    { attributes: { theirs: 1, ours: 2 }, categories: [{ id: '2' }, { id: '1' }] },
  ]);
});

test('updateShop merges too, and only at its expected version', async () => {
  const merge = (version) =>
    a.admin(
      `mutation { updateShop(id: 820, expectedVersion: ${version}, input: { mergeAttributes: { a: 1 } }) { attributes } }`,
    );
  expect((await merge(2)).code).toBe('CONFLICT');
  expect((await merge(1)).data.updateShop).toEqual({ attributes: { a: 1 } });
});

test('any series of merges, additions and removals gives what a model gives', async () => {
  const ids = fc.uniqueArray(fc.integer({ min: 1, max: 6 }).map(String), { maxLength: 4 });
  const values = fc.constantFrom(null, 0, '', 'null', [null], { inner: null });
  const keys = fc.constantFrom('a', 'b', "it's", '"{,}\\', '');
  const step = fc.tuple(ids, ids, fc.dictionary(keys, values, { noNullPrototype: true }));
  let model = { categories: [], attributes: {} };
  await fc.assert(
    fc.asyncProperty(step, async ([addCategoryIds, removed, mergeAttributes]) => {
      const removeCategoryIds = removed.filter((id) => !addCategoryIds.includes(id));
      const entries = Object.entries({ ...model.attributes, ...mergeAttributes });
      model = {
        categories: [...new Set([...model.categories, ...addCategoryIds])].filter(
          (id) => !removeCategoryIds.includes(id),
        ),
        attributes: Object.fromEntries(entries.filter(([, value]) => value !== null)),
      };
      const [shop] = (await update([830], { addCategoryIds, removeCategoryIds, mergeAttributes })).data
        .updateShops;
      expect({ categories: shop.categories.map(({ id }) => id), attributes: shop.attributes ?? {} }).toEqual(
        model,
      );
    }),
    { seed: 17, numRuns: 60, endOnFailure: true },
  );
});
