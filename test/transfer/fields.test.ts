import { readFileSync } from 'node:fs';
import { stringify } from 'csv-stringify/sync';
import { getTableColumns } from 'drizzle-orm';
import { buildSchema, isNonNullType } from 'graphql';
import { beforeEach, expect, test } from 'vitest';
import { partOfEach } from '../../src/catalog/field.js';
import { SHOP_FIELDS } from '../../src/catalog/shop-fields.js';
import { shops } from '../../src/catalog/tables.js';
import { resolvers } from '../../src/graphql/resolvers.js';
import { Misfit, readBoolean } from '../../src/transfer/rows/cells.js';
import { staffOf } from '../history/history.js';
import { importer } from './importer.js';

// The fields come from their declarations, so a new one is covered as soon as it is declared.

const { sql, addNode, empty, exported, load } = await importer();
const node = await addNode();
const schema = buildSchema(readFileSync('schema.graphql', 'utf8'));
const fieldsOf = (type) => schema.getType(type).getFields();

// No input sets the accuracy. It has a test of its own.
const { locationAccuracy, ...WRITABLE } = SHOP_FIELDS;
const EXAMPLES = partOfEach(WRITABLE, 'example');
const CATEGORY = 'Cafés';

/** The API has one location where the table has two halves. */
function asInput({ latitude, longitude, ...others }) {
  return { ...others, location: latitude === null ? null : { latitude, longitude } };
}

function asOutput(values) {
  const { categoryIds, ...others } = asInput(values);
  return { ...others, categories: categoryIds.map((id) => ({ id })) };
}

const SELECTION = Object.keys(asOutput(EXAMPLES))
  .join(' ')
  .replace(/\blocation\b/, 'location { latitude longitude }')
  .replace(/\bcategories\b/, 'categories { id }');

/** From Postgres, then from memory. */
async function expectShop(values) {
  await node.must('mutation { purgeCache }');
  for (const alias of ['cold', 'warm'])
    expect(await node.must(`{ ${alias}: shop(id: 1) { ${SELECTION} } }`)).toEqual({
      [alias]: asOutput(values),
    });
}

const create = (input) =>
  node.must('mutation ($input: CreateShopInput!) { createShop(input: $input) { id } }', { input });
const update = (input) =>
  node.must('mutation ($input: UpdateShopInput!) { updateShop(id: 1, input: $input) { id } }', { input });

const { name, source, externalId } = EXAMPLES;
const all = (valueFor) =>
  Object.fromEntries(Object.entries(WRITABLE).map(([key, field]) => [key, valueFor(field)]));
const BARE = { ...all((field) => field.empty ?? null), name };

beforeEach(() => sql`insert into categories (name) values (${CATEGORY})`);

test('schema.graphql has every declared field, and no other', () => {
  const names = (object) => Object.keys(object).sort();
  expect(names(fieldsOf('CreateShopInput'))).toEqual(names(asInput(EXAMPLES)));
  const { addCategoryIds, removeCategoryIds, mergeAttributes, ...updated } = fieldsOf('UpdateShopInput');
  expect(names(updated)).toEqual(names(asInput(EXAMPLES)));
  expect(Object.keys(fieldsOf('Shop'))).toEqual(expect.arrayContaining(names(asOutput(EXAMPLES))));
  expect(names(fieldsOf('Shop')).filter((key) => !(key in shops || key in resolvers.Shop))).toEqual([]);

  const stored = Object.entries(getTableColumns(shops)).filter(([key]) => key in fieldsOf('Shop'));
  expect(
    stored
      .filter(([key, { notNull }]) => notNull !== isNonNullType(fieldsOf('Shop')[key].type))
      .map(([key]) => key),
  ).toEqual([]);
});

test('the migrations make every declared column', async () => {
  const made = await sql`select attname, format_type(atttypid, atttypmod) as type, attnotnull
    from pg_attribute where attrelid = 'shops'::regclass`;
  for (const key of Object.keys(SHOP_FIELDS)) {
    const column = shops[key];
    const [{ type }] = await sql`select ${column.getSQLType()}::regtype::text as type`;
    const found = made.find(({ attname }) => attname === column.name);
    expect(found, `${key}: run "npm run generate"`).toMatchObject({
      attnotnull: column.notNull,
      type: expect.stringContaining(type),
    });
  }
});

test('every example differs from having no value, or it would prove nothing', () => {
  for (const [key, field] of Object.entries(SHOP_FIELDS))
    expect(field.example, key).not.toEqual(field.empty ?? null);
});

test('every field is created, cleared and updated through the API', async () => {
  await create(asInput(EXAMPLES));
  await expectShop(EXAMPLES);
  await update(asInput({ ...all(() => null), name }));
  await expectShop(BARE);
  await update(asInput(EXAMPLES));
  await expectShop(EXAMPLES);
});

test.each(['csv', 'jsonl', 'geojson'])('every field comes back from an export as %s', async (format) => {
  await create(asInput(EXAMPLES));
  const file = await exported({ format });
  expect(await load(file)).toMatchObject({ unchanged: 1, said: [] });

  await empty();
  expect(await load(file, { keepIds: true })).toMatchObject({ created: 1, said: [] });
  await expectShop(EXAMPLES);
  expect(await exported({ format })).toBe(file);
});

test("every field is added, emptied and changed by someone else's file that has it under its own name", async () => {
  const { categoryIds, attributes, source: _, ...plain } = EXAMPLES;
  const cells = Object.entries({ ...plain, categories: CATEGORY, ...attributes });
  const full = Object.fromEntries(cells.map(([key, value]) => [key, [value].flat().join('|')]));
  const blank = { ...Object.fromEntries(cells.map(([key]) => [key, ''])), name, externalId };
  const loadRow = (row) => load(stringify([row], { header: true }), { source });

  expect(await loadRow(full)).toMatchObject({ created: 1, said: [] });
  await expectShop(EXAMPLES);
  expect(await loadRow(blank)).toMatchObject({ updated: 1, said: [] });
  await expectShop({ ...BARE, source, externalId });
  expect(await loadRow(full)).toMatchObject({ updated: 1, said: [] });
  await expectShop(EXAMPLES);
});

test('a file with no column for a field leaves it empty in a new shop', async () => {
  await load(stringify([{ name, externalId }], { header: true }), { source });
  await expectShop({ ...BARE, source, externalId });
});

test('a found position stays one through history and exports, until someone gives another', async () => {
  const accuracy = async () =>
    (await node.must('{ shop(id: 1) { locationAccuracy } }')).shop.locationAccuracy;
  const find = (latitude) =>
    sql`update shops set latitude = ${latitude}, longitude = 2, location_accuracy = 'TOWN'`.then(() =>
      node.must('mutation { purgeCache }'),
    );
  const stored = async () => (await sql`select location_accuracy from shops`)[0].location_accuracy;
  const last = async () => (await staffOf(node).revisions({ shopId: '1' }))[0];
  await create({ name });
  expect(await accuracy()).toBeNull();
  await find(47);
  await find(48);
  expect(await accuracy()).toBe('TOWN');

  await update({ location: { latitude: 48, longitude: 2 } });
  expect(await accuracy()).toBe('GIVEN');
  expect((await last()).changes.locationAccuracy).toEqual(['TOWN', 'GIVEN']);
  await staffOf(node).revert(await last());
  expect(await accuracy()).toBe('TOWN');

  const file = await exported({ format: 'csv' });
  await empty();
  await load(file, { keepIds: true });
  expect(await stored()).toBe('TOWN');
  await load(file.replace(',48,2,', ',48.5,2,'));
  expect(await stored()).toBeNull();

  await find(49);
  await sql`update shops set name = 'Renamed'`;
  expect(await stored()).toBe('TOWN');
  await sql`update shops set latitude = 50`;
  expect(await stored()).toBeNull();
});

test('a revision from before shops had a status still reverts', async () => {
  await create({ name });
  await node.must('mutation { deleteShop(id: 1) }');
  await sql`update breakwater.revisions set before = before - '{status,special_hours,location_accuracy}'::text[]`;
  await staffOf(node).revert((await staffOf(node).revisions({ shopId: '1' }))[0]);
  await expectShop(BARE);
});

test('the columns that exports have had stay in their order', async () => {
  const released =
    'id source externalId name categories address area city region postalCode country latitude longitude phone website images openHours avgPrice currency rating reviewCount soldCount attributes version createdAt updatedAt'.split(
      ' ',
    );
  const header = (await exported({ format: 'csv' })).trim().split(',');
  expect(header.filter((column) => released.includes(column))).toEqual(released);
});

test('a boolean cell is yes, no, or a misfit', () => {
  const cells = [true, 'TRUE', ' yes ', 1, false, 'f', 'No', '0', 'maybe', {}];
  const misfit = expect.any(Misfit);
  expect(cells.map(readBoolean)).toEqual([
    true,
    true,
    true,
    true,
    false,
    false,
    false,
    false,
    misfit,
    misfit,
  ]);
});
