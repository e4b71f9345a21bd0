import { describe, expect, onTestFinished, test } from 'vitest';
import { range } from '../support/client.js';
import { fileScope } from '../support/fixtures.js';
import { databaseUrl, startPostgres } from '../support/postgres.js';
import { INDEX_HASHES, INDEX_READ, INDEX_ROWS, PostgresProxy } from '../support/postgres-proxy.js';
import { breakwater, startStack } from '../support/stack.js';

const SHOPS = 3000;
const scope = fileScope();
const postgres = await startPostgres(scope);
const stack = await startStack(scope, postgres.port, {
  shops: SHOPS,
  env: { RATE_LIMIT: 'off', PUBLIC_ATTRIBUTES: 'wifi' },
});
const { sql } = stack;
await sql`insert into categories (name) values ('Bakery')`;
await sql`update shops set category_ids = '{1}', city = 'Ayr', latitude = id % 80, longitude = id % 170, open_hours = '24/7'`;
const [writer, node] = await Promise.all([stack.addNode({ SEARCH: 'off' }), stack.addNode()]);

/** Makes every node hear of plain SQL. */
const settle = () => writer.admin('mutation { deleteShop(id: 99999999) }');
const counting = (filter) => `{ searchShops(filter: { ${filter} }) { totalCount } }`;
const count = async (filter, on = node) => (await on.read(counting(filter))).searchShops.totalCount;
const named = (text, on) => count(`text: "${text}"`, on);

async function ownNode(env) {
  const own = await stack.addNode(env);
  onTestFinished(() => own.process.stop('SIGTERM'));
  return own;
}

test('searches make no query while nothing changes, and a change costs one, for its own rows', async () => {
  const bounds = '{ south: 0, west: 0, north: 80, east: 170 }';
  const everyKind = (n) =>
    node.read(`{
      a: searchShops(filter: { query: "bakrey ${n}" }) { totalCount pageInfo { endCursor } facets { cities { count } } }
      b: searchShops(filter: { text: "p ${n}", openAt: "2027-01-0${n}T10:00Z" }, orderBy: NAME_ASC) { pageInfo { endCursor } }
      c: searchShops(filter: { near: { latitude: ${n}, longitude: 0 }, attributes: { wifi: ${n} } }) { pageInfo { endCursor } }
      shopClusters(bounds: ${bounds}, zoom: ${n % 3}) { count } places(query: "a", first: ${n}) { name } }`);
  const visitors = () => Promise.all(range(1, 9).map(everyKind));
  const statements = () =>
    [/from "(shops|categories)"/, INDEX_ROWS].map((kind) => node.toPostgres.count(kind));
  await everyKind(1);
  const [all, byId] = statements();
  await visitors();
  expect(statements()).toEqual([all, byId]);

  await writer.rename(1, 'Changed');
  await visitors();
  expect([await named('changed'), statements()]).toEqual([1, [all + 1, byId + 1]]);
});

test('a catch-up that a write overtakes does not pass for current', async () => {
  const hold = node.toPostgres.holdReply(INDEX_ROWS);
  await writer.rename(2, 'Overtaken');
  await hold.answered;
  await writer.rename(2, 'Overtaker');
  const answers = Promise.all([named('overtaken'), named('overtaker')]);
  // This comes back after those have begun to wait.
  await node.name(3);
  hold.release();
  expect(await answers).toEqual([0, 1]);
});

test.each([
  ['before', 100, 'down'],
  ['after', 200, 'up'],
])('a merge that reads shops %s they change brings back no old row', async (_title, firstId, direction) => {
  const [old, fresh] = [`old${direction}`, `fresh${direction}`];
  // A change is read once. A second read is a merge.
  let [reads, merge] = [0, undefined];
  const stop = node.toPostgres.on(INDEX_ROWS, (link, answered) => {
    if (++reads === 2) merge = { release: link.hold(direction), answered };
  });
  const ids = [];
  while (!merge || ids.length < 3) {
    if (merge) merge.release();
    [reads, merge] = [0, undefined];
    ids.push(firstId + ids.length);
    // The second shop never changes again, and so keeps the segment alive.
    await sql`update shops set name = ${old} where id in (${ids.at(-1)}, ${ids.at(-1) + 1000})`;
    await settle();
    await named(old);
    await settle();
    expect(ids.length).toBeLessThan(50);
  }
  stop();
  if (direction === 'down') await merge.answered;

  const [renamed, hidden, deleted] = ids.slice(-3);
  await writer.must(`mutation { a: updateShop(id: ${renamed}, input: { name: "${fresh}" }) { id }
    b: updateShop(id: ${hidden}, input: { hidden: true }) { id } deleteShop(id: ${deleted}) }`);
  const counts = () => Promise.all([named(old), named(fresh)]);
  expect(await counts()).toEqual([2 * ids.length - 3, 1]);
  merge.release();
  await merge.answered;
  for (const id of range(firstId + 50, 3)) {
    await writer.rename(id, 'so that no response is cached');
    expect(await counts()).toEqual([2 * ids.length - 3, 1]);
  }
});

test('a catch-up that fails is tried again with the same shops', async () => {
  const stop = node.toPostgres.on(INDEX_ROWS, (link) => stop() && link.destroy());
  await writer.rename(4, 'Retried');
  expect(await named('retried')).toBe(1);
  expect(stop()).toBe(false);
});

test('a change to all shops fails no search, and one that changes nothing reads no shop again', async () => {
  const total = await count('');
  let isDone = false;
  const visitors = range(0, 3).map(async (n) => {
    while (!isDone) await count(`minRating: ${n}`);
  });
  await sql`update shops set rating = 4`;
  await settle();
  expect(await count('minRating: 4')).toBe(total);
  isDone = true;
  await Promise.all(visitors);

  const before = [INDEX_READ, INDEX_HASHES].map((kind) => node.toPostgres.count(kind));
  await writer.must('mutation { purgeCache }');
  expect(await count('minRating: 4')).toBe(total);
  expect([INDEX_READ, INDEX_HASHES].map((kind) => node.toPostgres.count(kind) - 1)).toEqual(before);
});

describe('what only plain SQL can store does not stop the index:', () => {
  const huge = range(0, 60_000)
    .map((n) => String.fromCodePoint(0x4e00 + ((n * 7) % 20_000)))
    .join('');
  const nested = (depth) => `'{"wifi": ${'['.repeat(depth)}${']'.repeat(depth)}}'`;
  const TEXTS = 'address, area, city, region, postal_code, country, open_hours, time_zone';
  const all = (text) => range(0, 8).map(() => text);

  test.each([
    ['huge text', TEXTS, all(`'${huge}'`)],
    ['one huge word', TEXTS, all(`repeat('a', 100000)`)],
    ['text that grows when it is folded', TEXTS, all(`repeat('ﷺ', 5000)`)],
    ['empty text', `${TEXTS}, source`, [...all("''"), "''"]],
    ['control characters', TEXTS, all(`E'\\x01\\\\"\\n'`)],
    ['JSON as deep as its length allows', 'attributes', nested(1995)],
    ['deeper JSON', 'attributes', nested(5000)],
    ['numbers that JavaScript cannot hold', 'attributes', `'{"wifi": [1e999, {"__proto__": 1}]}'`],
    ['an unknown zone', 'open_hours, time_zone', `'24/7', 'Mars/Olympus'`],
    ['a zone named as a property of every object', 'open_hours, time_zone', `'24/7', 'constructor'`],
    ['hours at a pole', 'open_hours, latitude, longitude', `'24/7', -90, -180`],
    ['extreme numbers', 'avg_price, review_count, updated_at', `1.7e308, 2147483647, '294276-01-01'`],
    ['a time before our era', 'updated_at', `'4000-01-01 BC'`],
    ['the highest id', 'id', '9223372036854775807'],
    ['a list of lists, which 0.1.0 allowed', 'category_ids', `'{{1,1},{1,1}}'`],
  ])('%s', async (_title, columns, values) => {
    if (columns === 'category_ids') await sql`alter table shops drop constraint shops_categories_flat`;
    await sql.unsafe(
      `insert into shops (name, ${columns}) values ('Oddity ' || repeat('é', 9999), ${values})`,
    );
    onTestFinished(() => sql`delete from shops where name like 'Oddity%'`);
    await settle();
    const { searchShops } = await node.read(`{
      searchShops(filter: { query: "oddity" }, orderBy: NAME_ASC) {
        totalCount pageInfo { endCursor } facets { cities { count } categories { count } } }
      open: searchShops(filter: { openAt: "2027-01-01T10:00Z" }) { totalCount }
      places(query: "a") { name } }`);
    expect(searchShops).toMatchObject({
      totalCount: 1,
      facets: { categories: columns === 'category_ids' ? [{ count: 1 }] : [] },
    });
    await node.read(
      `{ searchShops(orderBy: NAME_ASC, after: "${searchShops.pageInfo.endCursor}") { totalCount } }`,
    );
  });
});

test('a search gets a coded error, never an old answer, while the index loads or lags, and lookups go on', async () => {
  const proxy = await new PostgresProxy(postgres.port).listen(scope);
  let release = proxy.holdReplies(INDEX_READ);
  const own = await ownNode({
    DATABASE_URL: databaseUrl(proxy.port, stack.database),
    REQUEST_DEADLINE: '2s',
  });
  const search = () => own.query(counting('text: "lagging"'));
  const refused = { status: 503, code: 'UNAVAILABLE', data: { searchShops: { totalCount: null } } };
  expect(await own.http('/readyz')).toMatchObject({ status: 503, text: 'loading\n' });
  expect([await own.name(10), await search()]).toMatchObject(['Shop 10', refused]);
  release();
  await expect.poll(async () => (await own.http('/readyz')).text).toBe('ready\n');

  for (const _ of range(0, 3)) expect(await named('lagging', own)).toBe(0);
  release = proxy.holdReplies(INDEX_READ);
  await writer.rename(10, 'Lagging');
  expect([await own.name(10), await search()]).toMatchObject(['Lagging', refused]);
  release();
  await expect.poll(async () => (await search()).data).toEqual({ searchShops: { totalCount: 1 } });
});

test('without Postgres only CACHE_STALE_IF_ERROR answers, and not from an index that is known to lag', async () => {
  const lenient = await ownNode({ CACHE_STALE_IF_ERROR: '1m' });
  const search = (on) => on.query(counting('text: "outage"'));
  for (const each of [node, lenient]) {
    await named('outage', each);
    each.toPostgres.cut();
  }
  await writer.rename(11, 'Outage 1');
  const [strict, degraded] = await Promise.all([search(node), search(lenient)]);
  for (const each of [node, lenient]) each.toPostgres.mend();
  expect(strict.code).toBe('UNAVAILABLE');
  expect([degraded.json, degraded.headers['cache-control']]).toEqual([
    { data: { searchShops: { totalCount: 0 } }, extensions: { cache: { degraded: true } } },
    'no-store',
  ]);
  await expect
    .poll(async () => (await search(lenient)).json)
    .toEqual({ data: { searchShops: { totalCount: 1 } } });

  lenient.toPostgres.on(INDEX_READ, (link) => link.destroy());
  await writer.rename(12, 'Outage 2');
  lenient.toPostgres.cut();
  expect((await search(lenient)).code).toBe('UNAVAILABLE');
  lenient.toPostgres.mend();
});

test('a node with SEARCH=off is ready with no index, and says why it does not search', async () => {
  expect((await writer.http('/readyz')).text).toBe('ready\n');
  const clusters = '{ shopClusters(bounds: { south: 0, west: 0, north: 1, east: 1 }, zoom: 1) { count } }';
  for (const query of [
    counting(''),
    clusters,
    '{ places(query: "a") { name } }',
    '{ categories { shopCount } }',
  ])
    expect((await writer.query(query)).json.errors).toMatchObject([
      { message: expect.stringContaining('SEARCH=off'), extensions: { code: 'UNAVAILABLE' } },
    ]);
  expect(writer.toPostgres.count(INDEX_READ)).toBe(0);
});

test('a node that cannot hold the index says so at start', async () => {
  expect(
    await breakwater(['serve'], { DATABASE_URL: stack.url, PORT: '0', SEARCH_MEMORY: '100KB' }),
  ).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/index of \d+ shops needs about .* raise SEARCH_MEMORY, or set SEARCH=off/),
  });
});

test('a node that the catalogue outgrows refuses searches and serves lookups, until it shrinks', async () => {
  const small = await ownNode({ SEARCH_MEMORY: '1MB' });
  const total = await count('', small);
  await sql`insert into shops (id, name) select n, 'Surplus' from generate_series(10001, 20000) n`;
  await settle();
  expect((await small.query(counting(''))).json.errors).toMatchObject([
    { message: expect.stringContaining('SEARCH_MEMORY'), extensions: { code: 'UNAVAILABLE' } },
  ]);
  expect(await small.name(10_001)).toBe('Surplus');
  await sql`delete from shops where id > 10001`;
  await expect
    .poll(async () => (await small.query(counting(''))).data?.searchShops.totalCount)
    .toBe(total + 1);
});

test('a restart of Postgres fails no search once it answers', async () => {
  await postgres.crash();
  await postgres.start();
  await expect.poll(() => sql`update shops set name = 'Restarted' where id = 13`.then(() => true)).toBe(true);
  await Promise.all(range(0, 10).map((n) => named(`shop ${n}`)));
  await expect.poll(() => named('restarted')).toBe(1);
});
