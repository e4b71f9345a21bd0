import { describe, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { seeded } from '../support/random.js';

const stack = await fileStack({ shops: 0, env: { RATE_LIMIT: 'off' } });
const { sql } = stack;
const [writer, node] = await Promise.all([stack.addNode(), stack.addNode()]);

/** Makes every node catch up with plain SQL. */
const settle = () => writer.admin('mutation { deleteShop(id: 99999999) }');
async function replaceShops(shops) {
  const columns = [...new Set(shops.flatMap(Object.keys))];
  const blank = { ...Object.fromEntries(columns.map((column) => [column, null])), category_ids: [] };
  await sql`truncate shops restart identity`;
  await sql`insert into shops ${sql(shops.map((shop) => ({ ...blank, ...shop })))}`;
  await settle();
}

const QUERY = `query ($filter: ShopFilter, $orderBy: ShopOrder, $first: Int, $after: String) {
  searchShops(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
    totalCount edges { node { id name } } pageInfo { hasNextPage endCursor } } }`;
const search = async (variables) => (await node.read(QUERY, variables)).searchShops;
const names = async (filter, more) => (await search({ filter, ...more })).edges.map(({ node }) => node.name);

async function allIds(variables) {
  const ids = [];
  for (let after, more = true; more; ) {
    const page = await search({ ...variables, after });
    ids.push(...page.edges.map(({ node }) => Number(node.id)));
    ({ endCursor: after, hasNextPage: more } = page.pageInfo);
  }
  return ids;
}

await sql`insert into categories (name) values ('Brew Pub'), ('Bookshop')`;

describe('what visitors type', () => {
  const portland = { city: 'Portland', region: 'Oregon', latitude: 45.5, longitude: -122.6 };
  test('finds shops by their name, categories and address', async () => {
    await replaceShops([
      { name: 'Tide Tables', address: '4 Hopworks Lane', city: 'Salem', category_ids: [2] },
      { name: 'Urban Hopworkshop', city: 'Salem' },
      { name: 'Hopworks Urban Brewery', ...portland, postal_code: '97202-1234', category_ids: [1] },
      { name: 'Hopworks', area: 'Dockside', country: 'United States' },
      { name: "Max's Fanno Creek", ...portland, postal_code: '97201', category_ids: [1], rating: 4 },
      { name: 'Hopworksville Stores' },
      { name: '海底捞火锅Express' },
      { name: 'Salt & Pepper' },
      { name: 'Pizza Porto' },
      { name: 'Piazza Books' },
    ]);
    const found = {
      portland: ['Hopworks Urban Brewery', "Max's Fanno Creek"],
      97201: ["Max's Fanno Creek"],
      97202: ['Hopworks Urban Brewery'],
      'hopworks portland': ['Hopworks Urban Brewery'],
      'portland, or': ['Hopworks Urban Brewery', "Max's Fanno Creek"],
      'urban hopworks': ['Hopworks Urban Brewery', 'Urban Hopworkshop'],
      'maxs fanno': ["Max's Fanno Creek"],
      'dock unit': ['Hopworks'],
      'pub fanno': ["Max's Fanno Creek"],
      book: ['Piazza Books', 'Tide Tables'],
      works: [],
      捞火: ['海底捞火锅Express'],
      火锅exp: ['海底捞火锅Express'],
      '&': ['Salt & Pepper'],
      '%': [],
      "' | x:* \\": [],
      // The whole name, a whole word of it, its beginning, a word's beginning, and the address.
      hopworks: [
        'Hopworks',
        'Hopworks Urban Brewery',
        'Hopworksville Stores',
        'Urban Hopworkshop',
        'Tide Tables',
      ],
    };
    for (const [query, expected] of Object.entries(found))
      expect(await names({ query }), query).toEqual(expected);
  });

  test('has its typos forgiven only when nothing matches', async () => {
    const found = {
      pizza: ['Pizza Porto'],
      pziza: ['Pizza Porto'],
      'piazza porto': ['Pizza Porto'],
      'hopwroks protland': ['Hopworks Urban Brewery'],
      'fanno brwe': [],
      'bokshop tide': ['Tide Tables'],
      hpoworksvlile: ['Hopworksville Stores'],
      hpowroks: [],
      97203: [],
    };
    for (const [query, expected] of Object.entries(found))
      expect(await names({ query }), query).toEqual(expected);
    expect((await names({ query: 'hopwroks' })).slice(0, 2)).toEqual(['Hopworks', 'Hopworks Urban Brewery']);
    // A page past the last exact match is not "nothing".
    const { pageInfo } = await search({ filter: { query: 'pizza' } });
    expect(await names({ query: 'pizza' }, { after: pageInfo.endCursor })).toEqual([]);
  });

  test('is ranked alike whatever words hidden shops have', async () => {
    const page = () => node.read('{ searchShops(filter: { query: "hopworkz" }) { edges { cursor } } }');
    const before = await page();
    await writer.must('mutation { createShop(input: { name: "Hopworkz", hidden: true }) { id } }');
    expect(await page()).toEqual(before);
  });

  test('combines with filters, orders, counts, facets and clusters', async () => {
    expect(await names({ query: 'protland', minRating: 3 })).toEqual(["Max's Fanno Creek"]);
    expect(await names({ query: 'salem' }, { orderBy: 'NAME_ASC' })).toEqual([
      'Tide Tables',
      'Urban Hopworkshop',
    ]);
    expect(await names({ query: 'hopworks', near: { latitude: 0, longitude: 0 } })).toEqual([
      'Hopworks Urban Brewery',
    ]);
    expect(
      await node.read(`{
        searchShops(filter: { query: "protland" }) { totalCount facets { regions { value count } } }
        shopClusters(bounds: { south: 0, west: -180, north: 80, east: 0 }, zoom: 3, filter: { query: "protland" }) { count } }`),
    ).toEqual({
      searchShops: { totalCount: 2, facets: { regions: [{ value: 'Oregon', count: 2 }] } },
      shopClusters: [{ count: 2 }],
    });
  });

  test('is no condition when it is blank', async () => {
    expect((await search({ filter: { query: ' ' }, orderBy: 'RELEVANCE' })).totalCount).toBe(10);
    expect((await node.query(QUERY, { orderBy: 'RELEVANCE' })).text).toContain('needs filter.query');
    expect((await node.query(QUERY, { filter: { query: range(0, 21).join(' ') } })).text).toContain(
      'at most 20 words',
    );
  });

  test('follows a renamed shop at once, on another node', async () => {
    for (const _ of range(0, 3)) expect(await names({ query: 'fanno-créek ' })).toHaveLength(1);
    await writer.rename(5, 'Willamette Tap');
    expect(await names({ query: 'fanno creek' })).toEqual([]);
    expect(await names({ query: 'wilamette' })).toEqual(['Willamette Tap']);
  });

  test('follows a renamed category at once, on another node', async () => {
    const found = () => Promise.all(['bookshop', 'library', 'lirbary'].map((query) => names({ query })));
    for (const _ of range(0, 3)) expect(await found()).toEqual([['Tide Tables'], [], []]);
    await writer.must('mutation { updateCategory(id: 2, input: { name: "Library" }) { id } }');
    expect(await found()).toEqual([[], ['Tide Tables'], ['Tide Tables']]);
  });

  test('finds a shop whose text is far longer than the API allows', async () => {
    const long = range(0, 60_000)
      .map((n) => String.fromCodePoint(0x4e00 + ((n * 7) % 20_000)))
      .join('');
    await sql`insert into shops (name, address, area, city, region, postal_code, country)
      select 'Longhand', t, t, t, t, t, t from (values (${long})) v (t)`;
    await settle();
    expect(await names({ query: `longhand ${long.slice(5, 45)}` })).toEqual(['Longhand']);
  });
});

test('text and query both find a name that is spelled another way', async () => {
  const cases = [
    ['Kelp Kiosk', 'kiosk '],
    ['Dune  Deli', ' dune deli'],
    ['Wren´s Nest', "wren's"],
    ["Orrin's Grill", 'orrins'],
    ['مَطْعَم النَّوْرَس', 'مطعم النورس'],
    ['کافه کشتی', 'كافه'],
    ['Fisch\u00adhalle Nord', 'fischhalle'],
    ['Salt-Marsh Stores', 'salt marsh'],
    ['St. Elmo', 'st elmo'],
    ['カモメ食堂', 'かもめ'],
    ['Wal-Mart', 'walmart'],
    ['K.F.C.', 'kfc'],
    ['H&M', 'hm'],
    ['L’Atelier du Pain', 'atelier du'],
    ['ドン・キホーテ', 'ドンキホーテ'],
    ['星巴克 咖啡', '星巴克咖啡'],
    ['カメラ堂', 'かめら'],
    ['ガメラ堂', 'がめら'],
  ];
  await replaceShops(cases.map(([name]) => ({ name })));
  for (const [name, typed] of cases)
    for (const filter of [{ text: typed }, { query: typed }])
      expect(await names(filter), typed).toEqual([name]);
});

/** By trying every edit, which the product does not do. */
function isWithin(typed, word, typos) {
  if (word.startsWith(typed)) return true;
  if (typos === 0) return false;
  const at = [...typed].findIndex((letter, index) => letter !== word[index]);
  const [a, b] = [typed.slice(at), word.slice(at)];
  const isSwap = a.length > 1 && a[0] === b[1] && a[1] === b[0];
  const rests = [[1, 1], [1, 0], [0, 1], ...(isSwap ? [[2, 2]] : [])];
  return rests.some(([i, j]) => j <= b.length && isWithin(a.slice(i), b.slice(j), typos - 1));
}

test('any words, with any typos, find what trying every shop finds', async () => {
  const random = seeded(14);
  const letters = (count) =>
    range(0, count)
      .map(() => random.pick([...'abcdeklmд']))
      .join('');
  const words = range(0, 150).map(() => letters(3 + random.below(11)));
  const shops = range(1, 400).map((id) => ({
    id,
    name: `${random.pick(words)} ${random.pick(words)}`,
    city: random.pick(words),
  }));
  await replaceShops(shops);

  const withTypo = (word) => {
    const at = random.below(word.length);
    const [head, [a, b = ''], tail] = [word.slice(0, at), word.slice(at), word.slice(at + 2)];
    return head + random.pick([b + a, b, letters(1) + b, letters(1) + a + b]) + tail;
  };
  const typed = (word) =>
    range(0, random.below(4)).reduce(withTypo, `${word}`.slice(0, 5 + random.below(9))) || 'a';
  let forgiven = 0;
  for (const _ of range(0, 250)) {
    const shop = random.pick(shops);
    const terms = [random.pick(shop.name.split(' ')), ...(random.chance(0.3) ? [shop.city] : [])]
      .filter((word) => word.length > 3)
      .map(typed);
    const matching = (typosOf) =>
      shops.filter(({ name, city }) =>
        terms.every((term) => [...name.split(' '), city].some((word) => isWithin(term, word, typosOf(term)))),
      );
    const exact = matching(() => 0);
    const expected =
      exact.length > 0 ? exact : matching(({ length }) => (length >= 9 ? 2 : length >= 5 ? 1 : 0));
    if (expected.length > exact.length) forgiven++;
    const ids = await allIds({ filter: { query: terms.join(' ') }, first: 100 });
    expect(
      ids.sort((a, b) => a - b),
      String(terms),
    ).toEqual(expected.map(({ id }) => id));
  }
  expect(forgiven).toBeGreaterThan(60);
});

test('a word that thousands of shops have is ranked and paged as a rare one is', async () => {
  const kinds = ['Mill Road', 'Old Millers', 'Millers Arms', 'Mill', 'Other'];
  const ranks = [1, 3, 2, 0, 4];
  const kindOf = (id) => (id % 40 < 4 ? id % 40 : id % 2 === 0 ? 1 : 4);
  const ids = range(1, 2400);
  await replaceShops(
    ids.map((id) => ({ id, name: kinds[kindOf(id)], address: 'Mill Lane', rating: id % 5 })),
  );
  expect(await allIds({ filter: { query: 'mill' }, first: 100 })).toEqual(
    ids.toSorted((a, b) => ranks[kindOf(a)] - ranks[kindOf(b)]),
  );
  const { edges } = await search({ filter: { query: 'mill' }, orderBy: 'RATING_DESC', first: 3 });
  expect(edges.map(({ node }) => node.id)).toEqual(['4', '9', '14']);
});
