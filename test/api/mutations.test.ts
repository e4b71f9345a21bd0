import { expect, test } from 'vitest';
import { fileStack } from '../support/fixtures.js';

const stack = await fileStack({ nodes: 1, env: { PUBLIC_ATTRIBUTES: 'cuisine, wifi' } });
const [node] = stack.nodes;

const FIELDS = `name address area city region postalCode country location { latitude longitude } phone website images
  openHours avgPrice currency rating reviewCount soldCount attributes source externalId`;
const create = (input, selection = 'id') =>
  node.admin(`mutation ($input: CreateShopInput!) { createShop(input: $input) { ${selection} } }`, { input });
const update = (id, input, selection = 'version', expectedVersion = undefined) =>
  node.admin(
    `mutation ($id: ID!, $input: UpdateShopInput!, $expectedVersion: Int) {
      updateShop(id: $id, input: $input, expectedVersion: $expectedVersion) { ${selection} } }`,
    { id, input, expectedVersion },
  );
const category = async (name, sort) =>
  (
    await node.must(
      'mutation ($name: String!, $sort: Int) { createCategory(input: { name: $name, sort: $sort }) { id } }',
      { name, sort },
    )
  ).createCategory.id;

const FULL = {
  name: `Robert'); drop table shops; --`,
  ...{ address: '1 Quay', area: 'Docks', city: 'Port', region: 'West', postalCode: '00501', country: 'GB' },
  ...{
    location: { latitude: 0, longitude: -180 },
    phone: '+44 1',
    website: 'https://example.com',
    openHours: '9-5',
  },
  ...{
    images: ['a,"b"', '{}', 'NULL', '\\'],
    avgPrice: 0,
    currency: 'EUR',
    rating: 0,
    reviewCount: 0,
    soldCount: 0,
  },
  ...{ attributes: { nested: { list: [1, null] } }, source: 'test', externalId: 'x1' },
};

test('every field is stored as given, an absent one is kept, and null clears it', async () => {
  const { id } = (await create(FULL)).data.createShop;
  expect((await node.must(`{ shop(id: ${id}) { ${FIELDS} } }`)).shop).toEqual(FULL);
  expect((await update(id, { city: 'Cove' }, FIELDS)).data.updateShop).toEqual({ ...FULL, city: 'Cove' });

  const { name, ...clearable } = FULL;
  const nulls = Object.fromEntries(Object.keys(clearable).map((field) => [field, null]));
  expect((await update(id, nulls, FIELDS)).data.updateShop).toEqual({ name, ...nulls, images: [] });
  expect((await update(id, FULL, FIELDS)).data.updateShop).toEqual(FULL);
});

test('two aliased updates in one request each show their own write', async () => {
  const id = await category('old');
  await update(1, { categoryIds: [id] });
  const data = await node.must(`mutation {
    a: updateShop(id: 1, input: { name: "one" }) { name categories { name } }
    renamed: updateCategory(id: ${id}, input: { name: "new" }) { name }
    b: updateShop(id: 1, input: { name: "two" }) { name categories { name } } }`);
  expect([data.a, data.b]).toEqual([
    { name: 'one', categories: [{ name: 'old' }] },
    { name: 'two', categories: [{ name: 'new' }] },
  ]);
});

test("one failed mutation does not hide another's result", async () => {
  const { data, json, status } = await node.admin(
    'mutation { a: deleteShop(id: 2) b: deleteShop(id: 2) c: deleteShop(id: 3) }',
  );
  expect([status, data]).toEqual([200, { a: '2', b: null, c: '3' }]);
  expect(json.errors).toMatchObject([{ path: ['b'], extensions: { code: 'NOT_FOUND' } }]);
});

test('the version rises with each change, by any route, and guards updates and deletes', async () => {
  const version = async () => (await update(4, {})).data.updateShop.version;
  const id = await category('linked');
  expect(await version()).toBe(1);
  await update(4, { name: 'Shop 4' });
  expect(await version()).toBe(1);
  await stack.sql`update shops set city = 'by SQL' where id = 4`;
  await update(4, { categoryIds: [id] });
  await node.must(`mutation { deleteCategory(id: ${id}) }`);
  expect(await version()).toBe(4);

  expect((await update(4, { city: 'x' }, 'version', 3)).json.errors[0]).toMatchObject({
    message: 'Expected version 3, but the shop is at version 4.',
    extensions: { code: 'CONFLICT' },
  });
  expect((await node.admin('mutation { deleteShop(id: 4, expectedVersion: 3) }')).code).toBe('CONFLICT');
  expect((await update(99_999, {}, 'version', 1)).code).toBe('NOT_FOUND');
  const racers = await Promise.all(['a', 'b', 'c'].map((city) => update(4, { city }, 'version', 4)));
  expect(racers.map(({ code }) => code).sort()).toEqual(['CONFLICT', 'CONFLICT', undefined]);
});

test.each([
  [{ name: ' ' }, 'name must not be blank'],
  [{ name: null }, 'name must not be null'],
  [{ name: 'x'.repeat(501) }, 'name must be at most 500 characters'],
  [{ city: 'a\0b' }, 'city must not hold a NUL'],
  [{ city: '\ud800' }, 'half a surrogate pair'],
  [{ rating: 5.1 }, 'rating must be from 0 to 5'],
  [{ avgPrice: -1 }, 'avgPrice must not be negative'],
  [{ currency: 'euro' }, 'currency must be a three-letter'],
  [{ location: { latitude: 91, longitude: 0 } }, 'location.latitude must be from -90 to 90'],
  [{ images: Array(51).fill('x') }, 'images must hold at most 50'],
  [{ attributes: [1] }, 'attributes must be a JSON object'],
  [{ attributes: { a: { 'b\0': 1 } } }, 'attributes must not hold a NUL'],
  [{ attributes: { a: 'x'.repeat(70_000) } }, 'at most 65536 characters'],
  [{ attributes: JSON.parse(`${'{"a":'.repeat(30)}1${'}'.repeat(30)}`) }, 'at most 20 levels'],
  [{ categoryIds: ['999999'] }, 'a category that does not exist'],
  [{ categoryIds: ['1e3'] }, 'An id is 1 to 2^63-1'],
])('bad input %# is refused with its cause, and changes nothing', async (input, message) => {
  const { json } = await update(5, { area: 'changed', ...input });
  expect(json.errors).toMatchObject([
    { message: expect.stringContaining(message), extensions: { code: 'BAD_USER_INPUT' } },
  ]);
  expect(await stack.sql`select version from shops where id = 5`).toEqual([{ version: 1 }]);
});

test('a taken source and external id, or category name, is CONFLICT', async () => {
  await create({ name: 'a', source: 's', externalId: '1' });
  expect((await create({ name: 'b', source: 's', externalId: '1' })).code).toBe('CONFLICT');
  await category('Taken');
  expect((await node.admin('mutation { createCategory(input: { name: "taken" }) { id } }')).code).toBe(
    'CONFLICT',
  );
});

test("categories are listed by sort, kept in a shop's order, and taken off it when deleted", async () => {
  await stack.sql`truncate categories`;
  const [late, early] = [await category('late', 2), await category('early', -1)];
  await update(6, { categoryIds: [late, early, late] });
  const read = () => node.read('{ categories { name shopCount } shop(id: 6) { categories { name } } }');
  expect(await read()).toEqual({
    categories: [
      { name: 'early', shopCount: 1 },
      { name: 'late', shopCount: 1 },
    ],
    shop: { categories: [{ name: 'late' }, { name: 'early' }] },
  });
  await node.must(`mutation { deleteCategory(id: ${late}) }`);
  expect(await read()).toEqual({
    categories: [{ name: 'early', shopCount: 1 }],
    shop: { categories: [{ name: 'early' }] },
  });
  expect((await node.admin(`mutation { updateCategory(id: ${late}, input: {}) { id } }`)).code).toBe(
    'NOT_FOUND',
  );
});

test.each([[{}], [{ authorization: 'Bearer wrong' }]])(
  'writes and admin queries are refused with the headers %o',
  async (headers) => {
    for (const operation of [
      'mutation { deleteShop(id: 7) }',
      'mutation { purgeCache }',
      'mutation { liftBan(client: "x") }',
      '{ hotKeys { key } }',
      '{ bans { client } }',
    ]) {
      expect((await node.query(operation, {}, headers)).code).toBe('UNAUTHENTICATED');
    }
    expect(await node.name(7)).toBe('Shop 7');
  },
);

test('without ADMIN_TOKEN no token opens writes', async () => {
  const locked = await stack.addNode({ ADMIN_TOKEN: '' });
  for (const authorization of ['Bearer ', 'Bearer undefined', '']) {
    expect((await locked.query('mutation { deleteShop(id: 7) }', {}, { authorization })).code).toBe(
      'UNAUTHENTICATED',
    );
  }
});

test('private attributes reach the admin only, whoever asked first', async () => {
  await node.must(
    'mutation { updateShop(id: 8, input: { attributes: { cuisine: "Thai", email: "owner@example.com" } }) { id } }',
  );
  const query = '{ shop(id: 8) { attributes } shops(ids: [8]) { attributes } }';
  const showing = (attributes) => ({ shop: { attributes }, shops: [{ attributes }] });
  for (let round = 0; round < 3; round++) {
    expect(await node.must(query)).toEqual(showing({ cuisine: 'Thai', email: 'owner@example.com' }));
    expect(await node.read(query)).toEqual(showing({ cuisine: 'Thai' }));
    expect((await node.query(query, undefined, { authorization: 'Bearer wrong' })).data).toEqual(
      showing({ cuisine: 'Thai' }),
    );
  }
});

test('generated ids pass explicit ones, and the largest ids are exact', async () => {
  await stack.sql`insert into shops (id, name) values (300, 'near'), (9223372036854775807, 'last')`;
  expect((await create({ name: 'next' })).data.createShop.id).toBe('301');
  await stack.sql`insert into shops (id, name) values (9007199254740992, 'even')`;
  expect((await create({ name: 'odd' })).data.createShop.id).toBe('9007199254740993');
  expect(await node.names(['9007199254740992', '9007199254740993', '9223372036854775807'])).toEqual([
    'even',
    'odd',
    'last',
  ]);

  // As a JSON number this id would be rounded to its neighbour.
  const { data, json } = await node.post(
    '{"query":"query ($ids: [ID!]!) { shops(ids: $ids) { name } }","variables":{"ids":[9007199254740993,1.5,7]}}',
  );
  expect(data.shops).toEqual([null, null, { name: 'Shop 7' }]);
  expect(json.errors.map((error) => error.extensions.code)).toEqual(['BAD_USER_INPUT', 'BAD_USER_INPUT']);
});

test('an internal error is logged without its values, and reaches the client as no more than that', async () => {
  await stack.sql`alter table shops add constraint private_rule check (name <> 'secret value')`;
  const { json, text } = await node.tryRename(9, 'secret value');
  expect(json.errors).toMatchObject([
    { message: 'Internal server error', extensions: { code: 'INTERNAL_SERVER_ERROR' } },
  ]);
  expect(text).not.toContain('private_rule');
  await node.process.printed(/private_rule/);
  expect(node.process.stderr).not.toContain('secret value');
  for (const line of node.process.stderr.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');
});
