import { describe, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';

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
      brwe: [],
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

const CORRECTED = `query ($filter: ShopFilter) {
  searchShops(filter: $filter) { correctedQuery edges { node { name } } } }`;
async function read(query, more) {
  const { correctedQuery, edges } = (await node.read(CORRECTED, { filter: { query, ...more } })).searchShops;
  return [correctedQuery, ...edges.map(({ node }) => node.name)];
}

describe('another spelling', () => {
  const CASES = [
    [{ name: 'Kelp & Cove' }, 'kelp and cove', 'kelp und cove', 'kelp n cove'],
    [{ name: 'K&C Hardware' }, 'k and c hardware', 'kc hardware', 'k + c hardware'],
    [{ name: 'Salt and Vine' }, 'salt & vine', 'salt n vine'],
    [{ name: 'St. Orrin Deli' }, 'saint orrin', 'sankt orrin', 'storrin'],
    [{ name: 'Saint Pell Bakery' }, 'st pell', 'St. Pell Bakeries'],
    [{ name: 'Dune Brewing Co' }, 'dune brewing company', 'dune brewing compa', 'dunebrewingco'],
    [{ name: 'Marram Brothers Bar-B-Q' }, 'marram bros barbecue', 'marram bbq'],
    [{ name: 'Tide Pool Cafe' }, 'tidepool', 'tidepoo', 'tidepoolcafe', 'tidepool cafes'],
    [{ name: 'Saltby Smokehouse' }, 'saltby smoke house', 'smoke ho'],
    [{ name: 'KelpExpress' }, 'kelp express'],
    [{ name: 'Reef Ale Store' }, 'reef ales'],
    [{ name: 'Wolves Boxes' }, 'wolf box'],
    [{ name: '3 Gulls Tavern' }, 'three gulls', 'tres gulls', '3gulls'],
    [{ name: 'Five Dunes Deli' }, '5 dunes'],
    [{ name: '21 Eels' }, 'twenty one eels'],
    [{ name: 'Bär Priel' }, 'baer priel', 'bar priel', 'baerpriel'],
    [{ name: 'Mueller Eck' }, 'Müller eck', 'Müller eck'.normalize('NFD')],
    [{ name: '海鸥面馆（码头店）' }, '海鸥面馆码头店', '海鷗麵館碼頭'],
    [{ name: '臺灣海風茶行' }, '台灣海風', '台湾海风', '风茶'],
    [{ name: '灯笼饺子', address: '港湾区灯塔路8号' }, '港湾灯笼饺子', '灯笼饺子灯塔路8号'],
    [{ name: '갈매기약국' }, '갈매기 약국', '갈맥', '갈매기 야', '매기'],
    [{ name: '파도 과일' }, '팓', '파ㄷ', '파도 고', '파도과이'],
    [{ name: 'Kiosk', address: '12 Quay St' }, '12 quay street', '12 quay stre'],
    [{ name: 'Oven', address: '4 Mill Road North West' }, '4 mill rd nw'],
    [{ name: 'Apotheke', address: 'Salzbyer Straße 25' }, 'salzbyerstraße 25', 'salzbyerstr. 25'],
    [{ name: 'Imbiss', address: 'Mühlenstr. 7' }, 'muehlenstrasse 7', 'mühlen straße'],
    [{ name: 'Books', region: 'Minnesota' }, 'books mn'],
    [{ name: 'Grocer', region: 'AZ' }, 'grocer arizona'],
    [{ name: 'Stube', region: 'BY', country: 'Germany' }, 'stube bayern', 'stube bavaria de'],
    [{ name: 'Pier', city: 'St. Louis', country: 'United States' }, 'pier saint louis usa', 'stlouis'],
    [{ name: 'Snug', category_ids: [1] }, 'brewpub', 'brew pubs'],
  ];

  test('finds the shop, and is no correction', async () => {
    await replaceShops(CASES.map(([shop]) => shop));
    for (const [{ name }, ...queries] of CASES)
      for (const query of queries) expect(await read(query), query).toEqual([null, name]);
  });

  test('does not find what merely looks alike', async () => {
    await replaceShops([
      { name: 'Blu Lagoon', address: '3 Quay St', region: 'CO', country: 'US' },
      { name: 'At My Place', address: '98 Fe Ave 101', region: 'CA', country: 'US' },
      { name: 'New X', region: 'WA', country: 'Australia' },
    ]);
    for (const query of ['blue', 'saint', 'company', 'atm', 'cafe', '98101', 'news', 'xxxx', 'washington'])
      expect(await read(query), query).toEqual([null]);
  });

  test('ranks after what was typed', async () => {
    const ranked = {
      'baer co': ['Baer Co', 'Old Baer Co', 'Baer Company', 'Baer Corner', 'Old Bär Co'],
      海鷗: ['海鷗', '海鸥', '海鷗麵館', '海鸥面馆'],
      '3 gulls': ['Gulls 3', 'Three Gulls', 'Three Gulls Inn'],
    };
    await replaceShops(
      Object.values(ranked)
        .flat()
        .reverse()
        .map((name) => ({ name })),
    );
    for (const [query, expected] of Object.entries(ranked)) expect(await names({ query })).toEqual(expected);
  });
});

test('a house number that is typed whole comes before those that it begins', async () => {
  const addresses = ['4 Mill Rd', '4 Mill Road', '40 Mill Rd', '41 Miller Road'];
  await replaceShops(addresses.map((address, n) => ({ name: `Inn ${'abcd'[n]}`, address })).reverse());
  expect(await names({ query: '4 mill rd' })).toEqual(['Inn a', 'Inn b', 'Inn c', 'Inn d']);
});

test('correctedQuery says which words were corrected or left out', async () => {
  await replaceShops([
    { name: 'Gull Bakery', city: 'Saltby', category_ids: [1], rating: 2 },
    { name: 'The Tern', city: 'Dornum' },
    { name: '海鷗麵館', city: '杭州' },
    ...range(0, 12).map((n) => ({ name: `Brewing ${n}`, city: 'Dornum', rating: 5 })),
  ]);
  const corrections = {
    'Gull bak': [null, 'Gull Bakery'],
    'the tern': [null, 'The Tern'],
    'Gull bakrey, Satlby': ['Gull bakery saltby', 'Gull Bakery'],
    'The Gull Bakery in Saltby': ['Gull Bakery Saltby', 'Gull Bakery'],
    'the gull bakrey': ['gull bakery', 'Gull Bakery'],
    'gull brewing': ['gull', 'Gull Bakery'],
    'gull bakrey dornum': ['gull bakery', 'Gull Bakery'],
    'gull & xqzt': ['gull', 'Gull Bakery'],
    杭州市的海鷗麵館: ['杭州 海鷗麵館', '海鷗麵館'],
    'xqzt brewing': [null],
    'gull xqzt vbnm': [null],
    'the xqzt': [null],
  };
  for (const [query, expected] of Object.entries(corrections))
    expect(await read(query), query).toEqual(expected);
  // The telling word is kept, though a filter rules its shop out.
  expect(await read('gull brewing', { minRating: 4 })).toEqual([null]);

  const before = await read('gull brewing');
  await sql`insert into shops (name, hidden) select 'Gull Brewing', true from generate_series(1, 30)`;
  await settle();
  expect(await read('gull brewing')).toEqual(before);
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
