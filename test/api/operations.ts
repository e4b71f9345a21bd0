/** Makes random GraphQL requests over shops 1 to 12 and categories 1 to 3. Some are invalid on purpose. */
export function requestMaker(random) {
  const { pick, chance, below } = random;
  const some = (make, most) => Array.from({ length: 1 + below(most) }, make);
  const shopId = () => (chance(0.04) ? pick(['0', 'x', '01']) : String(1 + below(14)));

  const TYPES = {
    Shop: {
      ...leaves(
        'id name city rating avgPrice images attributes version createdAt updatedAt soldCount hidden timeZone',
      ),
      location: 'Location',
      categories: 'Category',
    },
    Location: leaves('latitude longitude'),
    Category: leaves('id name sort shopCount'),
    ShopConnection: { totalCount: null, edges: 'ShopEdge', pageInfo: 'PageInfo', facets: 'Facets' },
    Facets: { categories: 'CategoryCount', cities: 'ValueCount' },
    CategoryCount: { category: 'Category', count: null },
    ValueCount: leaves('value count'),
    Cluster: { count: null, location: 'Location', shop: 'Shop' },
    ShopEdge: { ...leaves('cursor distanceMeters'), node: 'Shop' },
    PageInfo: leaves('hasNextPage endCursor'),
  };

  /** A document, with a function that draws values for its variables. */
  function operation() {
    const variables = [];
    const fragments = [];
    const variable = (type, draw) => `$v${variables.push({ type, draw }) - 1}`;
    const argument = (type, draw) =>
      chance(0.5) ? variable(type, draw) : JSON.stringify(draw()).replace(/"(\w+)":/g, '$1:');
    const directive = () =>
      chance(0.15) ? `@${pick(['skip', 'include'])}(if: ${argument('Boolean!', () => chance(0.5))})` : '';

    const selection = (type, depth = 0) => {
      const item = () => {
        if (depth < 3 && chance(0.1))
          return `... ${chance(0.5) ? `on ${type}` : ''} ${directive()} ${selection(type, depth + 1)}`;
        if (depth < 3 && chance(0.1)) {
          const body = selection(type, depth + 1);
          return `...F${fragments.push(`on ${type} ${body}`) - 1} ${directive()}`;
        }
        const [name, inner] = chance(0.05) ? ['__typename'] : pick(Object.entries(TYPES[type]));
        const alias = chance(0.2) ? `${pick(['a', 'b'])}_${name}:` : '';
        return `${alias} ${chance(0.002) ? 'unknown' : name} ${directive()} ${inner ? selection(inner, depth + 1) : ''}`;
      };
      return `{ ${some(item, 4).join(' ')} }`;
    };

    const filter = () =>
      pick([
        {},
        { text: 'é' },
        { query: 'sho' },
        { minRating: 2 },
        { categoryId: '2' },
        { near: { latitude: 1, longitude: 1 } },
      ]);
    const roots = [
      () => `shop(id: ${argument('ID!', shopId)}) ${directive()} ${selection('Shop')}`,
      () => `shops(ids: ${argument('[ID!]!', () => some(shopId, 5))}) ${selection('Shop')}`,
      () => `shops(ids: ${argument('[ID!]!', () => some(shopId, 5))}) ${selection('Shop')}`,
      () => `categories ${selection('Category')}`,
      () => {
        const entity = () => `{ __typename: "${pick(['Shop', 'Category'])}", id: "${shopId()}" }`;
        const members = ['Shop', 'Category'].map((type) => `... on ${type} ${selection(type)}`);
        return `_entities(representations: [${some(entity, 5)}]) { __typename ${members.slice(below(2))} }`;
      },
      () =>
        `shopClusters(bounds: { south: -9, west: -9, north: 9, east: 9 }, zoom: ${argument('Int!', () => below(9))}) ${selection('Cluster')}`,
      () => {
        const first = argument('Int', () => (chance(0.05) ? 101 : below(6)));
        return `searchShops(first: ${first}, filter: ${argument('ShopFilter', filter)}, orderBy: ${pick(['null', 'RATING_DESC', 'NAME_ASC'])}) ${selection('ShopConnection')}`;
      },
      () => pick(['__typename', '__typename', '__type(name: "Location") { name }']),
    ];
    const fields = some((_, index) => `r${index}: ${pick(roots)()}`, 3).join(' ');
    const declared = variables.map(({ type }, index) => `$v${index}: ${type}`).join(' ');
    const query = `query Q${declared && `(${declared})`} { ${fields} } ${fragments.map((text, index) => `fragment F${index} ${text}`).join(' ')}`;
    const drawVariables = () =>
      Object.fromEntries(
        variables.map(({ draw }, index) => [`v${index}`, chance(0.01) ? pick([null, { wrong: 1 }]) : draw()]),
      );
    return { query, drawVariables };
  }

  // Documents and whole requests repeat, as real ones do. Otherwise no fast path would be reached.
  const documents = Array.from({ length: 120 }, operation);
  const single = () => {
    const { query, drawVariables } = pick(documents);
    return {
      query,
      variables: drawVariables(),
      operationName: chance(0.01) ? 'Other' : pick([undefined, 'Q']),
    };
  };
  const recent = [];
  return () => {
    if (recent.length > 0 && chance(0.6)) return pick(recent.slice(-15));
    recent.push(chance(0.15) ? some(single, 3) : single());
    return recent.at(-1);
  };
}

function leaves(names) {
  return Object.fromEntries(names.split(' ').map((name) => [name, null]));
}
