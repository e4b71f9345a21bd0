import { describe, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { seeded } from '../support/random.js';
import { CATEGORY_IDS, EVERYTHING, madeUp, PUBLIC_ATTRIBUTES } from './made-up.js';

const stack = await fileStack({ nodes: 2, env: { RATE_LIMIT: 'off', PUBLIC_ATTRIBUTES } });
const { sql } = stack;
const [writer, node] = stack.nodes;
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

test('public answers stay byte for byte the same when hidden shops are added, typos and cursors included', async () => {
  const make = madeUp(seeded(23));
  await sql`insert into categories ${sql(CATEGORY_IDS.map((id) => ({ id, name: `kind ${id}` })))} on conflict do nothing`;
  const shown = await sql`insert into shops ${sql(
    range(0, 400).map((n) => ({ ...make.shop(), id: 10_000 + 3 * n, hidden: false })),
  )} returning *`;
  await settle();
  const searches = range(0, 120)
    .map(() => make.search(shown))
    .filter(({ filter }) => !filter.includeHidden && !filter.attributes?.margin);
  async function answers(on = node) {
    const texts = [];
    // All at once, the last could pass their deadline on a busy machine.
    for (let from = 0; from < searches.length; from += 10) {
      const some = searches.slice(from, from + 10).map((each) => on.query(EVERYTHING, each));
      texts.push(...(await Promise.all(some)).map(({ text }) => text));
    }
    return texts;
  }
  const before = await answers();
  expect(before.filter((text) => text.includes('"errors"'))).toEqual([]);

  // Some meet a search exactly where no shown shop does, which must not end the forgiving of its typos.
  const typed = searches.map(({ filter }) => filter.query ?? 'none');
  const hidden = range(0, 800).map((n) => ({
    ...make.shop(),
    ...(n % 2 === 0 && { name: typed[(n / 2) % typed.length] }),
    id: 10_001 + 3 * (n >> 1) + (n % 2),
    hidden: true,
  }));
  await sql`insert into shops ${sql(hidden)}`;
  await settle();
  expect(await answers()).toEqual(before);

  // A new node holds both kinds in one segment, with one dictionary.
  expect(await answers(await stack.addNode())).toEqual(before);
});
