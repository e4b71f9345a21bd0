import { expect, test } from 'vitest';
import { FILTERS } from '../../src/search/filters.js';
import { range } from '../support/client.js';
import { testStack } from '../support/fixtures.js';
import { INDEX_HASHES, INDEX_ROWS } from '../support/postgres-proxy.js';
import { seeded } from '../support/random.js';
import { CATEGORY_IDS, EVERYTHING, madeUp, NEXT_PAGE, PUBLIC_ATTRIBUTES } from './made-up.js';
import * as model from './model.js';

/** For a longer run: SEED=7 ROUNDS=500 npx vitest run --config test/vitest.config.ts brute-force */
const [SEED, ROUNDS] = [Number(process.env.SEED ?? 23), Number(process.env.ROUNDS ?? 50)];
const SEARCHES_PER_ROUND = 6;

const about = (degrees) => expect.closeTo(degrees, 6);

async function checkPages(node, variables, firstPage, expected) {
  const { filter, first } = variables;
  for (let [page, seen] = [firstPage, 0]; ; ) {
    const shops = expected.slice(seen, seen + first);
    expect(page.edges.map((edge) => edge.node.id)).toEqual(shops.map(({ id }) => id));
    const isRight = ({ distanceMeters }, at) =>
      filter.near
        ? Math.abs(distanceMeters - model.metersBetween(shops[at], filter.near)) <
          0.001 + distanceMeters / 1e6
        : distanceMeters === null;
    expect(page.edges.filter((edge, at) => !isRight(edge, at))).toEqual([]);
    expect(page.pageInfo).toEqual({
      hasPreviousPage: seen > 0,
      hasNextPage: seen + first < expected.length,
      startCursor: page.edges[0]?.cursor ?? null,
      endCursor: page.edges.at(-1)?.cursor ?? null,
    });
    seen += first;
    // The page after the last is asked for too, since being empty must not make it forgive typos.
    if (shops.length === 0 || seen >= 3 * first) return;
    ({ page } = await node.must(NEXT_PAGE, { ...variables, after: page.pageInfo.endCursor }));
  }
}

async function check(node, catalogue, variables) {
  const { filter, orderBy, bounds, zoom, place, places } = variables;
  const asking = node.must(EVERYTHING, variables);
  const found = model.search(catalogue, filter, orderBy);
  const { page, ...rest } = await asking;
  const facetOf = (column) => model.facetOf(found.shops.flatMap((shop) => shop[column]));
  const sizeOf = (id) =>
    catalogue.shops.filter((shop) => !shop.hidden && shop.category_ids.includes(id)).length;
  await checkPages(node, variables, page, found.shops);
  // The bundled towns have tests of their own.
  rest.places = rest.places.filter(({ shopCount }) => shopCount > 0);
  expect(rest).toEqual({
    counts: {
      correctedQuery: found.isCorrected ? expect.any(String) : null,
      totalCount: found.shops.length,
      facets: {
        categories: facetOf('category_ids').map(({ value, count }) => ({ category: { id: value }, count })),
        cities: facetOf('city'),
        regions: facetOf('region'),
        countries: facetOf('country'),
      },
    },
    shopClusters: model.clustersOf(found.shops, bounds, zoom, about),
    places: model.placesOf(catalogue, place, places, about),
    categories: catalogue.categories.map(({ id }) => ({ id, shopCount: sizeOf(id) })),
  });
  return found;
}

/** Each takes some ids of shops. */
function changesOf(random, make, sql, writer) {
  const { pick, below } = random;
  let made = 0;
  const newId = () => String(pick([0n, 2n ** 53n, 2n ** 62n]) + BigInt(++made));
  const insert = (count) =>
    sql`insert into shops ${sql(range(0, count).map(() => ({ ...make.shop(), id: newId(), external_id: `e${made}` })))}
      on conflict do nothing`;
  const COLUMNS = [
    ['name'],
    ['hidden'],
    ['status'],
    ['latitude', 'longitude', 'time_zone'],
    ['rating', 'avg_price', 'review_count'],
    ['city', 'region', 'postal_code'],
    ['category_ids', 'attributes', 'open_hours'],
  ];
  const update = (ids, tx = sql) =>
    tx`update shops set ${sql(make.shop(), pick(COLUMNS))} where id in ${sql(ids)}`;
  function input() {
    const { latitude, longitude, category_ids: categoryIds, rating, hidden, city } = make.shop();
    const location = latitude === null ? null : { latitude, longitude };
    return { name: make.phrase(3), location, timeZone: 'Asia/Dubai', categoryIds, rating, hidden, city };
  }
  const byApi = ([id]) =>
    writer.admin(
      'mutation ($id: ID!, $input: UpdateShopInput!) { updateShop(id: $id, input: $input) { id } }',
      {
        id,
        input: input(),
      },
    );
  const small = [
    byApi,
    byApi,
    () =>
      writer.must('mutation ($input: CreateShopInput!) { createShop(input: $input) { id } }', {
        input: input(),
      }),
    ([id]) => writer.admin(`mutation { deleteShop(id: "${id}") }`),
    () => insert(1 + below(60)),
    (ids) => update(ids),
    (ids) => update(ids),
    (ids) => sql`delete from shops where id in ${sql(ids)}`,
    () => {
      const id = pick(CATEGORY_IDS);
      return sql`update categories set name = ${`${make.phrase(2)} ${id}`} where id = ${id}`;
    },
  ];
  const ofWholeTable = [
    (ids) =>
      sql.begin((tx) => [
        update(ids, tx),
        tx`delete from shops where id = ${ids[0]}`,
        tx`select breakwater_invalidate()`,
      ]),
    // Neither versions nor times tell which shops differ.
    () =>
      sql.begin((tx) => [
        tx`create temporary table kept on commit drop as select * from shops where id % 11 <> ${below(11)}`,
        tx`update kept set rating = case when rating is null then 0 end where id % 7 = 0`,
        tx`update kept set attributes = '{"wifi": -1}' where attributes = '{"wifi": 1}' and id % 2 = 0`,
        tx`truncate shops`,
        tx`insert into shops select * from kept`,
      ]),
    () => sql`update shops set review_count = (review_count + 1) % 40 where id % 3 > 0`,
  ];
  return { insert, small, ofWholeTable };
}

test('every answer is what trying every shop gives, while shops change', {
  timeout: ROUNDS * 3000,
}, async () => {
  const random = seeded(SEED);
  const make = madeUp(random);
  const stack = await testStack({ shops: 0, env: { RATE_LIMIT: 'off', PUBLIC_ATTRIBUTES } });
  const { sql } = stack;
  await sql`insert into categories ${sql(CATEGORY_IDS.map((id) => ({ id, name: `${make.phrase(2)} ${id}` })))}`;
  const writer = await stack.addNode({ SEARCH: 'off' });
  const changes = changesOf(random, make, sql, writer);
  await changes.insert(1200);
  const node = await stack.addNode();

  const seen = { forgiven: 0, shortened: 0, changes: 0, filters: new Set() };
  let recent = ['1'];
  for (const round of range(0, ROUNDS)) {
    const due = range(0, 3).map(() => random.pick(changes.small));
    if (round % 7 === 3) due.push(changes.ofWholeTable[Math.floor(round / 7) % 3]);
    for (const change of due) {
      await change(range(0, 1 + random.below(20)).map(() => random.pick(recent)));
      // The write makes every node hear of plain SQL, and the search makes each change a segment of its own.
      await writer.admin('mutation { deleteShop(id: 99999999) }');
      await node.read('{ searchShops { totalCount } }');
      seen.changes++;
    }
    const catalogue = {
      shops: [...(await sql`select * from shops order by id`)],
      categories: [...(await sql`select * from categories order by id`)],
    };
    recent = [random.pick(catalogue.shops).id];
    for (const _ of range(0, SEARCHES_PER_ROUND)) {
      const variables = make.search(catalogue.shops);
      const { shops, reading } = await check(node, catalogue, variables).catch((error) => {
        error.message += `\nin round ${round}, for ${JSON.stringify(variables)}`;
        throw error;
      });
      if (shops.length === 0) continue;
      recent.push(...shops.slice(0, 10).map(({ id }) => id));
      seen.forgiven += reading?.forgives ?? 0;
      seen.shortened += reading?.query !== variables.filter.query;
      for (const name in variables.filter) seen.filters.add(name);
    }
  }

  expect([...seen.filters].sort()).toEqual(Object.keys(FILTERS).sort());
  expect(Math.min(seen.forgiven, seen.shortened)).toBeGreaterThan(5);
  expect(node.toPostgres.count(INDEX_HASHES)).toBeGreaterThan(3);
  // The reads beyond one for each change are merges.
  expect(node.toPostgres.count(INDEX_ROWS)).toBeGreaterThan(seen.changes);
});
