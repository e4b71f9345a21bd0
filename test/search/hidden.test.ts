import { describe, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';

const { sql, nodes } = await fileStack({ nodes: 2, env: { RATE_LIMIT: 'off' } });
const [writer, node] = nodes;
/** Makes every node catch up with plain SQL. */
const settle = () => writer.admin('mutation { deleteShop(id: 99999999) }');

describe('a hidden shop', () => {
  const bounds = '{ south: 60, west: 10, north: 61, east: 11 }';
  const everywhere = (id, filter = '') => `{
    shop(id: ${id}) { name } shops(ids: [${id}]) { name categories { name } }
    places(query: "tysfjord") { shopCount }
    categories { name shopCount }
    shopClusters(bounds: ${bounds}, zoom: 4, filter: { ${filter} }) { shop { name } }
    ${['query: "secret"', 'query: "secert"', 'text: "secret"', `bounds: ${bounds}`, 'city: "Tysfjord"']
      .map(
        (each, index) =>
          `s${index}: searchShops(filter: { ${each} ${filter} }) { totalCount edges { node { name } } pageInfo { endCursor } facets { cities { value } } }`,
      )
      .join(' ')} }`;

  test('is to the public as if it had never been, in every cache and on every node', async () => {
    const category = (await writer.must('mutation { createCategory(input: { name: "own" }) { id } }'))
      .createCategory.id;
    const before = await node.read(everywhere(5000));
    await sql`insert into shops (id, name, city, latitude, longitude, category_ids) values (5000, 'Secret', 'Tysfjord', 60.5, 10.5, ${[category]})`;
    await settle();
    let shown;
    for (const _ of range(0, 3)) shown = await node.read(everywhere(5000));
    expect(JSON.stringify(shown).match(/Secret/g)).toHaveLength(8);

    await writer.must('mutation { updateShop(id: 5000, input: { hidden: true }) { id } }');
    for (const _ of range(0, 3)) {
      const forStaff = await node.must(everywhere(5000, 'includeHidden: true'));
      expect(forStaff).toEqual({ ...shown, places: before.places, categories: before.categories });
      expect(await node.must(everywhere(5000))).toEqual({ ...before, shop: shown.shop, shops: shown.shops });
      expect(await node.read(everywhere(5000))).toEqual(before);
    }
    await writer.must('mutation { updateShop(id: 5000, input: { hidden: null }) { id } }');
    expect(await node.read(everywhere(5000))).toEqual(shown);
  });

  test('cannot be asked for without the token', async () => {
    expect(await node.query('{ searchShops(filter: { includeHidden: true }) { totalCount } }')).toMatchObject(
      {
        code: 'UNAUTHENTICATED',
        data: null,
      },
    );
    expect(
      (
        await node.query(
          `{ shopClusters(bounds: ${bounds}, zoom: 1, filter: { includeHidden: true }) { count } }`,
        )
      ).code,
    ).toBe('UNAUTHENTICATED');
  });
});
