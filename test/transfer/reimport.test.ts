import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { undoImport } from '../history/history.js';
import { range } from '../support/client.js';
import { importer } from './importer.js';

const { load, stored, exported, sql, head, empty, stack } = await importer();

const table = (header, ...rows) => [header, ...rows].join('\n');
const numbered = (count) => table('id,name', ...range(1, count).map((id) => `${id},Shop ${id}`));

test('a later file creates, updates and counts the missing, and an unchanged one writes nothing', async () => {
  await load(table('id,name,city', '1,a,X', '2,b,X', '3,c,X'), { name: 'Shops-2026-06-28.csv' });
  const later = table('id,name,city', '4,d,X', '2,b,', '1,a,X');
  expect(await load(later, { name: 'shops_20260802 (1).csv' })).toMatchObject({
    created: 1,
    updated: 1,
    unchanged: 1,
    missing: 1,
  });
  expect(await sql`select external_id, version from shops order by id`.values()).toEqual([
    ['1', 1],
    ['2', 2],
    ['3', 1],
    ['4', 1],
  ]);

  const before = await head();
  expect(await load(later)).toMatchObject({ created: 0, updated: 0, unchanged: 3 });
  expect(await head()).toBe(before);
});

test('files with different names do not overwrite each other', async () => {
  await load(numbered(2), { name: 'north.csv' });
  expect(await load(numbered(2), { name: 'south.csv' })).toMatchObject({ created: 2, missing: 0 });
});

test('without ids, shops match on name and location, or name and address', async () => {
  const file = (phone) =>
    table(
      'name,lat,lon,address,phone',
      `Chain,1,1,,${phone}`,
      'Chain,2,2,,',
      'Chain,,,Quay,',
      `Chain,,,Hill,${phone}`,
      'Chain,2,2,,twin',
    );
  expect(await load(file('1'))).toMatchObject({
    created: 5,
    said: ['6 twin: it has no id, and the name and location of line 3'],
  });
  await sql`update shops set name = 'Renamed', latitude = 9 where id = 1`;
  expect(await load(file('2'))).toMatchObject({ created: 0, updated: 2, unchanged: 3, missing: 0 });
  expect((await stored())[0]).toEqual({ name: 'Renamed', latitude: 9, longitude: 1, phone: '2' });
});

test('an edit stands until the file changes that field, and both outcomes are reported', async () => {
  const file = (...cells) => table('id,name,city,phone,note,wifi', ['1', ...cells]);
  await load(file('a', 'X', '1', 'old', 'no'));
  await sql`update shops set name = 'edited', phone = null, rating = 5, attributes = attributes || '{"note": "edited", "own": 1}'`;

  const before = await head();
  expect(await load(file('a', 'X', '1', 'old', 'no'))).toMatchObject({
    unchanged: 1,
    said: ['2 editKept: shop 1 keeps its edited "name", "phone", "attributes.note"'],
  });
  expect(await head()).toBe(before);

  const { said } = await load(file('a', 'Y', '2', 'old', 'yes'));
  expect(said[1]).toBe('2 editReplaced: the file changed "phone" of shop 1, which replaces an edit');
  expect(await stored()).toEqual([
    {
      externalId: '1',
      name: 'edited',
      city: 'Y',
      phone: '2',
      rating: 5,
      attributes: { note: 'edited', wifi: 'yes', own: 1 },
    },
  ]);
  await load(file('b', 'Y', '3', 'new', 'yes'));
  expect(await stored()).toMatchObject([{ name: 'b', phone: '3', attributes: { note: 'new', own: 1 } }]);
});

test('a column that the file lacks is left alone, and one in another letter case is the same', async () => {
  await load(table('id,name,city,Note,other', '1,a,X,n,o'));
  expect(await load(table('ID,NAME,NOTE', '1,a,n'))).toMatchObject({ unchanged: 1 });
});

test('a renamed category keeps its shops and its new name', async () => {
  const file = table('id,name,category', '1,a,micro');
  await load(file);
  await sql`update categories set name = 'Microbrewery'`;
  expect(await load(file)).toMatchObject({ unchanged: 1, categoriesCreated: 0 });
});

test('a dry run reports what a real one does, and writes nothing', async () => {
  await load(numbered(3), { source: 's' });
  const [file, options] = [
    table('id,name,category', '1,Shop 1,', '2,changed,new', '9,added,newer'),
    { source: 's', prune: true },
  ];
  const [before, shops] = [await head(), await stored()];
  const dry = await load(file, { ...options, dryRun: true });
  expect([await head(), await stored()]).toEqual([before, shops]);
  expect(dry).toMatchObject({ created: 1, updated: 1, unchanged: 1, deleted: 1, categoriesCreated: 2 });
  expect({ ...(await load(file, options)), onNote: null, importId: null }).toEqual({
    ...dry,
    onNote: null,
    changes: [],
  });
});

test('--prune deletes only from its source, and refuses a large or doubtful drop without --force', async () => {
  await load(numbered(5), { source: 'other' });
  await load(numbered(100), { source: 's' });
  const prune = (content, options) => load(content, { source: 's', prune: true, ...options });
  await expect(load(numbered(1), { prune: true })).rejects.toThrow('--prune needs --source');
  await expect(prune(numbered(70))).rejects.toThrow('would delete 30 of 100 shops');
  await expect(prune(`${numbered(99)}\n100,a,stray`)).rejects.toThrow('1 rejected records may be among them');
  expect(await prune(`${numbered(97)}\n98,`)).toMatchObject({ rejected: 1, missing: 2, deleted: 2 });
  expect(await prune(numbered(1), { force: true })).toMatchObject({ deleted: 97 });
  expect(await stored()).toHaveLength(6);
});

test('--keep-ids refuses an id that is taken, and imports nothing', async () => {
  await load(numbered(2), { source: 'a' });
  await expect(load(table('id,name', '50,x', '2,y'), { keepIds: true })).rejects.toThrow(
    '--keep-ids cannot keep it',
  );
  expect(await stored()).toHaveLength(2);
});

test('two imports at once do not add a shop twice', async () => {
  const reports = await Promise.all(
    ['a.csv', 'b.csv'].map((name) => load(table('name', ...range(0, 500)), { name, source: 's' })),
  );
  expect(reports.map(({ created }) => created).sort()).toEqual([0, 500]);
});

test.each(['csv', 'jsonl', 'geojson'])(
  'any shops export, re-import as unchanged, and move whole to an empty database, as %s',
  async (format) => {
    const awkward = [
      '=1+1',
      "'=x",
      '+44 1',
      '-',
      '@a',
      '\t=x',
      ' padded ',
      'a,b',
      'a;b',
      'a|b',
      '"q"',
      '[1]',
      'NULL',
      '1.0',
      '007',
      'e\u0301',
      'two\r\nlines',
      '火锅',
    ];
    const text = fc.oneof(
      fc.constantFrom(...awkward),
      fc.string({ unit: 'grapheme', minLength: 1, maxLength: 8 }).filter((value) => /\S/.test(value)),
    );
    const maybe = (arbitrary) => fc.option(arbitrary, { freq: 3 });
    const shop = fc.record({
      ...{
        name: maybe(text),
        city: maybe(text),
        phone: maybe(text),
        source: maybe(fc.constantFrom('a', '=b')),
        images: fc.array(text, { maxLength: 2 }),
      },
      latitude: maybe(fc.double({ min: -90, max: 90, noNaN: true }).map((degrees) => degrees + 0)),
      avg_price: maybe(fc.constantFrom(0, 1.234, 1234.5, 1e21)),
      attributes: maybe(
        fc.dictionary(text, fc.oneof(text, fc.integer(), fc.constant({ nested: [null] })), {
          minKeys: 1,
          maxKeys: 2,
          noNullPrototype: true,
        }),
      ),
      category_ids: fc.shuffledSubarray([1, 2, 3]),
      hasId: fc.boolean(),
    });

    const property = fc.asyncProperty(fc.array(shop, { minLength: 250, maxLength: 250 }), async (shops) => {
      await sql`insert into categories (name) values ('plain'), ('Food, drink; more'), ('=formula')`;
      const rows = shops.map((row, n) => ({
        ...row,
        longitude: row.latitude,
        external_id: row.hasId ? `${n}.0` : null,
      }));
      const columns = sql(Object.keys(rows[0]).filter((column) => column !== 'hasId'));
      await sql`insert into shops (${columns}) select ${columns} from json_populate_recordset(null::shops, ${JSON.stringify(rows)}::text::json)`;
      await sql`update shops set name = 'edited' where id % 5 = 0`;

      const [file, whole] = [await exported({ format }), await exported({ format: 'jsonl' })];
      expect(await load(file)).toMatchObject({
        created: 0,
        updated: 0,
        unchanged: 250,
        missing: 0,
        rejected: 0,
        categoriesCreated: 0,
      });
      if (format === 'csv')
        expect(
          parse(file)
            .flat()
            .filter((cell) => /^\s*[=+\-@]/.test(cell) && Number.isNaN(Number(cell))),
        ).toEqual([]);
      await empty();
      await load(file, { keepIds: true });
      expect(await exported({ format: 'jsonl' })).toBe(whole);
    });
    await fc.assert(property, { seed: 1, numRuns: 1, endOnFailure: true });
  },
);

test('an export of one source has only its shops, and a misspelt source is refused', async () => {
  await load(numbered(1200), { source: 'a' });
  await load(numbered(3), { source: 'b' });
  expect(JSON.parse(await exported({ format: 'geojson', source: 'a' })).features).toHaveLength(1200);
  await expect(exported({ format: 'csv', source: 'c' })).rejects.toThrow('No shop has the source "c"');
});

test('a dry run lists each shop and field that would change', async () => {
  await load(table('id,name,note', '1,a,x', '2,b,x', '3,c,x'), { source: 's' });
  const file = table('id,name,category,note', '1,a,,x', '2,b,new,y', '4,d,,');
  expect((await load(file, { source: 's', prune: true, dryRun: true })).changes).toEqual([
    { action: 'delete', line: null, id: '3', externalId: '3', name: 'c', fields: [] },
    {
      action: 'create',
      line: 4,
      id: null,
      externalId: '4',
      name: 'd',
      fields: [{ field: 'name', after: 'd' }],
    },
    {
      ...{ action: 'update', line: 3, id: '2', externalId: '2', name: 'b' },
      fields: [
        { field: 'categories', before: [], after: ['new'] },
        { field: 'attributes.note', before: 'x', after: 'y' },
      ],
    },
  ]);
});

test('the report counts the shops that got each field', async () => {
  const { filled, warnings } = await load(
    table('id,name,phone,lat,lon', '1,a,,1,1', '2,b,,0,0', '1,repeat,1,1,1'),
  );
  expect([filled, warnings]).toEqual([{ externalId: 2, name: 2, location: 1, phone: 0 }, []]);
});

test.each([
  ['id,name', 'Nothing was imported: the file has no records'],
  [
    'name,Easting,Northing\na,248000,54000',
    'No shop got a location, though the file has "Easting", "Northing"',
  ],
  ['name,lat,lon\na,248000,54000', 'No shop got a location, though the file has "lat", "lon"'],
  ['name,Permit ID\na,7', 'No shop got an id, though the file has "Permit ID"'],
])('the report speaks up about %j', async (file, warning) => {
  expect((await load(file)).warnings).toEqual([expect.stringContaining(warning)]);
});

test("the report speaks up once when a new source repeats another's ids", async () => {
  await load(numbered(4), { source: 'a' });
  expect((await load(numbered(5), { source: 'b' })).warnings).toEqual([
    expect.stringMatching(/4 of its 5 ids.*--source "a"/),
  ]);
  expect((await load(numbered(5), { source: 'b' })).warnings).toEqual([]);
});

test('a source remembers its mapping until it is told another, is told to forget, or that import is undone', async () => {
  const file = 'name,Sign,Other,city\nLtd A,Anchor,Bell,Hull\n';
  const names = async () => (await stored()).map(({ name }) => name);
  await load(file, { map: ['name=Sign', 'city='] });
  expect(await load(file)).toMatchObject({ unchanged: 1, created: 0 });
  await load(file, { map: ['name=Other'], dryRun: true });
  expect(await load(file)).toMatchObject({ unchanged: 1 });

  const { importId } = await load(file, { map: ['name=Other'] });
  expect(await stored()).toEqual([{ name: 'Bell', attributes: expect.objectContaining({ city: 'Hull' }) }]);
  await undoImport(stack.url, importId);
  expect([(await load(file)).unchanged, await names()]).toEqual([1, ['Anchor']]);

  expect((await load('name,city\nAnchor,Hull\n', { dryRun: true })).warnings).toEqual([
    expect.stringContaining('from the column "Sign"'),
  ]);
  await load(file, { forget: true });
  expect([(await load(file)).unchanged, await names()]).toEqual([1, ['Ltd A']]);
});

test('a source remembers its encoding, list and order of coordinates, but reads UTF-8 as that', async () => {
  const json = JSON.stringify({
    stores: [{ name: 'Café', city: 'Hull', position: [1, 2] }],
    depots: [{ name: 'b', city: 'York' }],
  });
  await load(Buffer.from(json, 'latin1'), {
    encoding: 'windows-1252',
    list: 'stores',
    coordinates: 'lon,lat',
  });
  for (const encoding of ['latin1', 'utf8', 'latin1'])
    expect(await load(Buffer.from(json, encoding))).toMatchObject({ unchanged: 1, warnings: [] });
});

test('a guess outlasts a file that gives less evidence, or has a likelier id', async () => {
  await load('Handle,name,Kunta\na,A,Tampere\nb,B,Oulu\nc,C,Turku\n');
  expect(await load('id,Handle,name,Kunta\n7,a,Renamed,Saltby\n')).toMatchObject({ updated: 1, created: 0 });
  expect((await stored())[0]).toMatchObject({ externalId: 'a', city: 'Saltby' });
});

test.each([
  ['externalId', 'Handle,name,city\nmoor,Moor Inn,Hull\nbeck,Moor Inn,York'],
  ['address', 'name,ROADADDR\nKelp,1 Quay Road\nKelp,2 Mill Lane'],
  ['city', 'name,address,comuna\nKelp,1 Quay Road,Hull\nKelp,1 Quay Road,York'],
])('a column that is newly recognised as %s adds no shop again', async (field, file) => {
  await load(file, { map: [`${field}=`] });
  expect(await load(file, { forget: true })).toMatchObject({ created: 0, updated: 2, missing: 0 });
});

test.each([0, 1])(
  'a row that is copied in an export, with its id cleared, is a new shop, at place %i',
  async (place) => {
    await load('id,name,city\n7,Anchor,Hull\n');
    const [header, row] = (await exported({ format: 'csv' })).trim().split('\r\n');
    const file = [header, ...[row].toSpliced(place, 0, row.replace(/^\d+/, '').replace('Hull', 'York'))].join(
      '\n',
    );
    expect(await load(file)).toMatchObject({ created: 1, unchanged: 1, rejected: 0 });
    expect(await load(file)).toMatchObject({ created: 0, unchanged: 2 });
    expect(await stored()).toEqual([
      { externalId: '7', name: 'Anchor', city: 'Hull' },
      { name: 'Anchor', city: 'York' },
    ]);
  },
);

test("a new source's shops are added while its file is read, and none is left if the file is then refused", async () => {
  const rows = Array.from({ length: 66_000 }, (_, n) => `${n},Shop ${n},Kind ${n % 3}`);
  await expect(load(['id,name,category', ...rows, '0,"Open'].join('\n'))).rejects.toThrow(
    /Line 66002 opens a quote.*Nothing was imported/,
  );
  const [left] =
    await sql`select (select count(*) from shops)::int as shops, (select count(*) from categories)::int as categories,
    pg_sequence_last_value(pg_get_serial_sequence('shops', 'id'))::int as "idsUsed"`;
  expect(left).toEqual({ shops: 0, categories: 0, idsUsed: expect.toSatisfy((used) => used >= 60_000) });
});
