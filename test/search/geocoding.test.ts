import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { withConnection } from '../../src/db/database.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { placesIn } from '../../src/geocoding/answer.js';
import { Geocoder } from '../../src/geocoding/geocoder.js';
import { Turns } from '../../src/geocoding/turns.js';
import { runImport } from '../../src/transfer/import.js';
import { planImport } from '../../src/transfer/plan.js';
import { Report } from '../../src/transfer/report.js';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { featureAt, startGeocoder } from '../support/geocoder.js';
import { launch, scratchFolder } from '../support/processes.js';
import { breakwater, CLI } from '../support/stack.js';

const stack = await fileStack({ shops: 0 });
const { sql, scope } = stack;
const geocoder = await startGeocoder(scope);
const env = { GEOCODER_URL: geocoder.url, GEOCODER_RATE: '200' };
const [node, other] = await Promise.all([stack.addNode(env), stack.addNode(env)]);
const database = connectPostgres(stack.url);

beforeEach(async () => {
  await sql`delete from shops; delete from breakwater.geocoder_turns`.simple();
  geocoder.asked.length = 0;
});

const DOOR = featureAt(44.95, -123.02, { display_name: '12 State Street, Salem', addresstype: 'building' });
const IN_INDIA = featureAt(11.65, 78.16);

describe('interpret', () => {
  const interpret = async (text, at = node) =>
    (
      await at.read(
        'query ($text: String!) { interpret(text: $text) { query place { kind name credit } } }',
        { text },
      )
    ).interpret;

  test('asks for what the bundled data cannot place, once for all nodes, and never while someone types', async () => {
    geocoder.answer = () => [IN_INDIA, DOOR];
    const place = { kind: 'ADDRESS', name: '12 State Street, Salem', credit: '© OpenStreetMap contributors' };
    for (const at of [node, node, other])
      expect(await interpret('pizza near 12 State St & #4, Salem, OR', at)).toEqual({
        query: 'pizza',
        place,
      });
    expect((await interpret('Salem, OR')).place.kind).toBe('TOWN');
    await node.read('{ places(query: "14 State St, Salem") { name } }');
    expect(geocoder.asked).toMatchObject([
      { text: '12 State St & #4, Salem, OR', agent: expect.stringContaining('Breakwater') },
    ]);
  });

  test('falls back on nonsense, and keeps no such answer', async () => {
    const text = '15 State St, Salem, OR';
    geocoder.answer = (_text, response) => void response.end('<html>');
    for (const _ of range(0, 2))
      expect((await interpret(text)).place).toEqual({ kind: 'TOWN', name: 'Salem', credit: null });
    geocoder.answer = () => [DOOR];
    expect((await interpret(text)).place.kind).toBe('ADDRESS');
  });

  test('waits once for a geocoder that hangs, and then not at all', async () => {
    const held = [];
    geocoder.answer = (_text, response) => void held.push(response);
    for (const number of range(20, 24))
      expect((await interpret(`${number} State St, Salem, OR`, other)).place.name).toBe('Salem');
    expect(held).toHaveLength(1);
    held[0].end(JSON.stringify({ features: [DOOR] }));
    await expect
      .poll(async () => (await interpret('20 State St, Salem, OR', other)).place.kind)
      .toBe('ADDRESS');
  });
});

test('reads the answers of Nominatim, Photon and Pelias, and refuses others', () => {
  const read = (properties) => placesIn({ features: [featureAt(1, 2, properties)] }, 'asked')[0];
  expect(read({ display_name: 'Salem, US', type: 'administrative', addresstype: 'city' })).toMatchObject({
    kind: 'TOWN',
    name: 'Salem, US',
  });
  expect(
    read({ type: 'house', housenumber: '12', street: 'Elm St', city: 'Salem', state: 'OR' }),
  ).toMatchObject({ kind: 'ADDRESS', name: '12 Elm St, Salem', region: 'OR' });
  expect(read({ layer: 'postalcode', label: '97301\u0000' })).toMatchObject({
    kind: 'POSTCODE',
    name: '97301',
  });
  expect(read(null)).toMatchObject({ kind: 'ADDRESS', name: 'asked', latitude: 1, longitude: 2 });
  for (const json of [
    null,
    [],
    { features: 1 },
    ...[featureAt(91, 0), featureAt(0, 0), featureAt('1', 2), null].map((each) => ({ features: [each] })),
  ])
    expect(() => placesIn(json, '')).toThrow('not a FeatureCollection');
});

test('nodes share the turns, a new client goes first, and a busy one runs out', () =>
  withConnection(database, async (db) => {
    const [a, b] = [0, 1].map(() => new Turns((work) => work(db), 0.01));
    const ahead = (turns) => performance.now() + turns * 110_000;
    expect(await a.take('busy', ahead(1))).toEqual({ isTaken: true, waitMs: 0 });
    for (const client of ['busy', undefined])
      expect((await b.take(client, client ? ahead(1) : 0)).isTaken).toBe(false);
    expect(await b.take('new', ahead(1))).toEqual({ isTaken: true, waitMs: expect.closeTo(105_000, -4) });
    expect((await a.take('late', ahead(1))).isTaken).toBe(false);

    const taken = [];
    for (const client of [...Array(11).fill('busy'), 'other']) {
      await sql`update breakwater.geocoder_turns set next_at = now() where client = ''`;
      taken.push((await new Turns((work) => work(db), 0.01).take(client, 0)).isTaken);
    }
    expect(taken).toEqual([...Array(9).fill(true), false, false, true]);
  }));

test('a geocoder that keeps failing is left alone, and one that asks for a pause gets it', () =>
  withConnection(database, async (db) => {
    const open = () =>
      new Geocoder({ url: geocoder.url, perSecond: 1000, credit: '' }, (work) => work(db), undefined, {
        warn() {},
      });
    const failing = open();
    geocoder.answer = (_text, response) =>
      void response.writeHead(302, { location: '/search?q=elsewhere' }).end();
    for (const n of range(0, 9))
      expect(await failing.forShop(`${n}`, performance.now() + 1000)).toBe('failed');
    expect([geocoder.asked.length, failing.problem]).toEqual([6, 'it answered with status 302']);
    geocoder.answer = (_text, response) => void response.writeHead(429, { 'retry-after': '30' }).end();
    expect(await open().forShop('a', performance.now() + 1000)).toBe('failed');
    expect(await open().forShop('b', performance.now() + 1000)).toBe('busy');
  }));

const positions = async () =>
  Object.fromEntries(
    (await sql`select name, location_accuracy, latitude from shops`).map(
      ({ name, location_accuracy, latitude }) => [
        name,
        latitude && `${location_accuracy ?? 'GIVEN'} ${latitude.toFixed(1)}`,
      ],
    ),
  );
const lastAction = async () =>
  (await node.must('{ actions(first: 1) { edges { node { id } } } }')).actions.edges[0].node.id;
const STEP = `mutation ($after: String, $refine: Boolean) { findPositions(after: $after, refine: $refine) {
  cursor remaining atAddress atTown notFound failed problem actionId } }`;
const find = async (variables) => (await node.must(STEP, variables)).findPositions;

describe('finding positions', () => {
  test('trusts only answers near the town, and never replaces what was given meanwhile', async () => {
    await sql`insert into shops (name, address, city, region, country, latitude, longitude) values
      ('door', '1 Door St', 'Salem', 'OR', 'US', null, null), ('far', '1 Far St', 'Salem', 'OR', 'US', null, null),
      ('coarse', '1 Coarse St', 'Salem', 'OR', null, null, null), ('broken', '1 Broken St', 'Salem', null, null, null, null),
      ('one line', '1 None St, Eugene, OR 97401', null, null, null, null, null), ('abroad', '2 Far St', 'Zzyyx', null, 'US', null, null),
      ('hamlet', null, 'Qqwwe', 'OR', 'US', null, null), ('given', null, 'Qqwwe', 'OR', 'US', 44.4, -123),
      ('placed', '1 Raced St', 'Salem', 'OR', 'US', null, null), ('moved', '2 Raced St', 'Salem', 'OR', 'US', null, null)`;
    geocoder.answer = async (text, response) => {
      if (text.startsWith('1 Raced'))
        await sql`update shops set latitude = 1, longitude = 1 where name = 'placed'`;
      if (text.startsWith('2 Raced')) await sql`update shops set city = 'Bend' where name = 'moved'`;
      if (text.includes('Broken')) return void response.writeHead(500).end();
      if (text.includes('Coarse')) return [featureAt(45, -123, { layer: 'locality' })];
      return text.includes('Far') ? [IN_INDIA] : text.includes('None') ? [] : [DOOR];
    };
    const step = await find();
    expect(step).toMatchObject({
      remaining: 0,
      atAddress: 1,
      atTown: 5,
      notFound: 3,
      failed: 1,
      problem: 'it answered with status 500',
    });
    const town = 'TOWN 44.9';
    expect(await positions()).toEqual({
      ...{ door: 'ADDRESS 45.0', far: town, coarse: town, broken: town, 'one line': 'TOWN 44.1' },
      ...{ abroad: null, hamlet: 'TOWN 44.4', given: 'GIVEN 44.4', placed: 'GIVEN 1.0', moved: null },
    });
    expect(
      (await other.read('{ searchShops(filter: { locationAccuracy: TOWN }) { totalCount } }')).searchShops
        .totalCount,
    ).toBe(5);

    geocoder.answer = () => [DOOR];
    const refined = await find({ refine: true });
    expect((await positions()).broken).toBe('ADDRESS 45.0');
    for (const { actionId } of [refined, step])
      await node.must(`mutation { undo(actionId: ${actionId}) { kept } }`);
    expect(
      Object.values(await positions())
        .filter(Boolean)
        .sort(),
    ).toEqual(['GIVEN 1.0', 'GIVEN 44.4']);
    expect((await node.query(STEP)).code).toBe('UNAUTHENTICATED');
  });

  test('joins no action but its own', async () => {
    const add = () => node.must('mutation { createShop(input: { name: "a", city: "Leeds" }) { id } }');
    await add();
    const creation = await lastAction();
    const first = await find({ after: ` ${creation}` });
    expect(first.actionId).not.toBe(creation);
    await add();
    expect(await find({ after: first.cursor })).toMatchObject({ atTown: 1, actionId: first.actionId });
  });

  test('the command keeps to the rate, stops on a signal, and goes on', async () => {
    await sql`insert into shops (name, address, city, region) select n, n || ' Long St', 'Salem', 'OR' from generate_series(1, 14) n`;
    const settings = { DATABASE_URL: stack.url, GEOCODER_URL: geocoder.url };
    const running = launch(scope, process.execPath, [CLI, 'geocode'], {
      env: { ...settings, GEOCODER_RATE: '2' },
    });
    geocoder.answer = () => {
      if (geocoder.asked.length === 1) running.signal('SIGINT');
      return [DOOR];
    };
    await running.printed(/Stopped with \d+ shops to go/);
    expect(geocoder.asked.length).toBeLessThanOrEqual(4);
    const { stdout } = await breakwater(['geocode'], { ...settings, GEOCODER_RATE: '1000' });
    expect(stdout).toMatch(
      /^1\d found at their address, 0 put .* 0 not found.\nTo undo it: breakwater undo \d+/,
    );
    expect(geocoder.asked).toHaveLength(14);
  });

  test('takes no town that could be any of several', async () => {
    await sql`insert into shops (name, city, country) values ('a', 'Springfield', 'US')`;
    expect(await find()).toMatchObject({ notFound: 1, actionId: null });
    await sql`insert into shops (name, city) values ('b', 'Eugene'), ('c', 'Corvallis'), ('d', 'Beaverton (West)'), ('e', 'Tigard')`;
    await find();
    expect(await positions()).toMatchObject({ a: 'TOWN 44.0', d: 'TOWN 45.5' });
  });
});

describe.each([
  ['with ids', 'id,', (n) => `${n},`],
  ['without ids', '', () => ''],
])('a found position, in a sheet %s,', (_, idHeader, idOf) => {
  const file = join(scratchFolder(scope), 'stores.csv');
  async function load(rows, options = {}) {
    writeFileSync(
      file,
      [`${idHeader}name,address,city,lat,lon`, ...rows.map((row, n) => idOf(n) + row)].join('\n'),
    );
    const report = new Report();
    await runImport(database, await planImport(file, options), report, { progress() {} });
    return { ...report, said: report.notes.map(({ kind }) => kind) };
  }

  test('outlasts imports, gives way to a given one, and goes with its address', async () => {
    geocoder.answer = () => [];
    const rows = ['A,1 High St,Leeds,,', 'B,2 High St,Leeds,,', 'C,3 High St,Leeds,53.7,-1.5'];
    const first = await load(rows);
    expect(first.withoutPosition).toBe(2);
    await find();
    expect(await load(rows)).toMatchObject({ unchanged: 3, withoutPosition: 0, said: [] });

    const next = [
      'A,1 High St,Leeds,53.6,-1.5',
      idHeader ? 'B,9 Low St,Leeds,,' : rows[1],
      'C,8 Low St,Leeds,53.7,-1.5',
    ];
    const expected = { created: 0, withoutPosition: idHeader ? 1 : 0, said: ['positionKept'] };
    expect(await load(next, { dryRun: true })).toMatchObject(expected);
    const second = await load(next);
    expect(second).toMatchObject(expected);
    expect(await positions()).toEqual({ A: 'GIVEN 53.6', B: idHeader ? null : 'TOWN 53.8', C: 'GIVEN 53.7' });

    await sql`update shops set phone = '1' where name = 'B'; update shops set phone = null`.simple();
    await find();
    for (const { importId } of [second, first]) {
      const [{ action_id }] = await sql`select action_id from breakwater.imports where id = ${importId}`;
      expect((await node.must(`mutation { undo(actionId: ${action_id}) { kept } }`)).undo.kept).toBe(0);
    }
    expect(await positions()).toEqual({});
  });
});

test('an edit of the address drops a found position, and its undo brings both back', async () => {
  const [{ id }] =
    await sql`insert into shops (name, city, latitude, longitude, location_accuracy) values ('a', 'Leeds', 53.8, -1.5, 'TOWN') returning id`;
  const { updateShop } = await node.must(
    `mutation { updateShop(id: ${id}, input: { city: "York" }) { locationAccuracy } }`,
  );
  expect(updateShop.locationAccuracy).toBeNull();
  await node.must(`mutation { undo(actionId: ${await lastAction()}) { kept } }`);
  expect(await positions()).toEqual({ a: 'TOWN 53.8' });
});
