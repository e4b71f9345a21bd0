import { expect, test } from 'vitest';
import { MAX_SEGMENT_ROWS } from '../../src/search/structures/masks.js';
import { testStack } from '../support/fixtures.js';

const SHOPS = MAX_SEGMENT_ROWS + 10_000;

/** Each search's filter and order, and then the same in SQL. */
const SEARCHES = [
  ['', null, 'true', 'id'],
  ['minRating: 1', 'RATING_DESC', 'rating >= 1', 'rating desc, id'],
  ['text: "2621"', 'NAME_ASC', "name like '%2621%'", 'name, id'],
  ['query: "26214"', null, "name like 'Shop 26214%'", "name <> 'Shop 26214', id"],
  ['near: { latitude: 90, longitude: 0 }', null, 'latitude is not null', 'latitude desc, id'],
  [
    'bounds: { south: 0, north: 80, west: 179, east: -179 }',
    null,
    'latitude between 0 and 80 and abs(longitude) >= 179',
    'id',
  ],
];

test('more shops than one segment holds are searched as one catalogue, also after a comparison', async () => {
  const stack = await testStack({ shops: 0, env: { REQUEST_DEADLINE: '60s' } });
  const { sql } = stack;
  await sql`insert into shops (name, latitude, longitude, rating)
    select 'Shop ' || n, n * 7 % 17989 / 100.0 - 90, n % 361 - 180, n % 40009 / 10000.0 from generate_series(1, ${SHOPS}::int) n`;
  const node = await stack.addNode();

  async function compare() {
    for (const [filter, orderBy, where, order] of SEARCHES) {
      const expected = await sql.unsafe(`select id from shops where ${where} order by ${order} limit 100`);
      const [{ count }] = await sql.unsafe(`select count(*)::int from shops where ${where}`);
      const page = async (after) =>
        (
          await node.read(`{ searchShops(filter: { ${filter} }, orderBy: ${orderBy}, first: 50, after: ${JSON.stringify(after)}) {
            totalCount edges { node { id } } pageInfo { endCursor } } }`)
        ).searchShops;
      const first = await page(null);
      const edges = [...first.edges, ...(await page(first.pageInfo.endCursor)).edges];
      expect([first.totalCount, edges.map((edge) => edge.node)], filter).toEqual([count, [...expected]]);
    }
  }

  await compare();
  await sql`delete from shops where id % 1000 = 2`;
  await sql`update shops set rating = 5, latitude = 89.95, name = name || '26214' where id % 9001 = 0`;
  await node.must('mutation { purgeCache }');
  await compare();
});
