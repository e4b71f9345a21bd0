export const SHOPS = 2000;

/** Often read, and written only by plain SQL, so that no later write hides a change that was missed. */
const [QUIET_SHOP, SLOW_SHOP] = [9, 10];

/** A shop that only ever moves, from one numbered site to the next. */
const WANDERER = SHOPS;
const latitudeOf = (site) => (site % 24) * 7 - 80;
const longitudeOf = (site) => (Math.floor(site / 24) % 50) * 7 - 175 + Math.floor(site / 1200) / 10;

/** A site as a word of a name. It has too few letters for a typo, and begins no other site's word. */
const wordOf = (number) => `1x${number}x`;

/** A shop that the run creates is first unborn, then alive, then deleted. */
const [UNBORN, ALIVE, DELETED] = [0, 1, 2];

/** The kinds of read and write. Each takes a function that sends an operation and gives its data, or nothing on an error. */
export function trafficOf(random, checker, sql) {
  const { below, chance, pick } = random;
  const anyShop = () => 1 + below(chance(0.7) ? 8 : SHOPS - 1);
  const mortals = { newest: SHOPS, alive: [], doomed: new Set() };
  let created = 0;
  /** `site` is where the wanderer is known to be, or undefined while a move is under way or in doubt. */
  const wanderer = { site: undefined, lastSite: 0, moves: 0, isMoving: false };
  /** A category whose name moves from number to number in the same way. */
  const label = { ...wanderer };

  async function read(send, query, facts, valuesOf) {
    const check = checker.begin(facts);
    const data = await send(...[query].flat());
    if (data) check(valuesOf(data));
  }

  const page = (filter, orderBy) => [
    'query ($filter: ShopFilter, $orderBy: ShopOrder) { found: searchShops(filter: $filter, orderBy: $orderBy) { correctedQuery edges { cursor } } }',
    { filter, orderBy },
  ];
  const byId = (id, fields) => [`query ($id: ID!) { shop(id: $id) { ${fields} } }`, { id }];

  /** At one of its last few sites. It must not be at one that it has left, and must be where it is known to be. */
  const lookFor = (mover, fact, queryAt) => (send) => {
    const [site, { moves, site: known }] = [Math.max(mover.lastSite + 1 - below(4), 0), mover];
    return read(send, queryAt(site), [fact], ({ found }) => {
      const mustBeHere = site === known && moves === mover.moves;
      // A search that finds nothing may leave out one of its two words.
      const isHere = (found.edges ?? found).length > 0 && found.correctedQuery?.split(' ').length !== 1;
      return [isHere ? site : mustBeHere ? -1 : Number.POSITIVE_INFINITY];
    });
  };

  /** One move at a time. `move` gives the new site if it was acknowledged. */
  const moving = (mover, fact, move) => async (send) => {
    if (mover.isMoving) return;
    Object.assign(mover, { isMoving: true, site: undefined, moves: mover.moves + 1 });
    const site = await move(send);
    if (site) {
      checker.acknowledge(fact, site);
      Object.assign(mover, { site, lastSite: site });
    }
    mover.isMoving = false;
  };

  const reads = [
    (send) => {
      const id = chance(0.2) ? QUIET_SHOP + below(2) : anyShop();
      return read(send, byId(id, 'version'), [`shop ${id}`], ({ shop }) => [shop?.version]);
    },
    (send) => {
      const ids = [anyShop(), anyShop(), 1];
      const facts = [...ids.map((id) => `shop ${id}`), 'category'];
      return read(
        send,
        ['query ($ids: [ID!]!) { shops(ids: $ids) { version categories { sort } } }', { ids }],
        facts,
        ({ shops }) => [...shops.map((shop) => shop?.version), shops[2]?.categories[0].sort],
      );
    },
    lookFor(wanderer, 'site', (site) => {
      const near = { latitude: latitudeOf(site), longitude: longitudeOf(site), radiusMeters: 100 };
      return page({ near }, pick(['DISTANCE_ASC', 'RATING_DESC']));
    }),
    lookFor(wanderer, 'site', (site) =>
      pick([
        page({ query: `wander ${wordOf(site)}` }),
        page({ query: `wnaderer ${wordOf(site)}` }),
        page({ text: `er ${wordOf(site)}` }),
        ['query ($query: String!) { found: places(query: $query) { name } }', { query: wordOf(site) }],
      ]),
    ),
    lookFor(label, 'label', (site) => page({ query: `label ${wordOf(site)}` })),
    // Around the newest id, so that ids are asked for both before and after they exist.
    (send) => {
      const id = Math.max(mortals.newest + 2 - below(8), SHOPS + 1);
      const absent = () => (mortals.doomed.has(id) ? DELETED : UNBORN);
      return read(send, byId(id, 'id'), [`life of ${id}`], ({ shop }) => [shop ? ALIVE : absent()]);
    },
    (send) => {
      const query =
        '{ searchShops(filter: { source: "kept" }) { totalCount } top: searchShops(orderBy: REVIEWS_DESC) { edges { node { reviewCount } } } }';
      return read(send, query, ['count', 'most reviews'], ({ searchShops, top }) => [
        searchShops.totalCount,
        top.edges[0].node.reviewCount ?? 0,
      ]);
    },
  ];

  let ticket = 0;
  const update = async (send) => {
    const id = anyShop();
    const data = await send(
      `mutation { updateShop(id: ${id}, input: { soldCount: ${++ticket} }) { version } }`,
    );
    if (data) checker.acknowledge(`shop ${id}`, data.updateShop.version);
  };
  const writes = [
    update,
    update,
    update,
    async (send) => {
      const data = await send('mutation { createShop(input: { name: "mortal" }) { id } }');
      if (!data) return;
      const id = Number(data.createShop.id);
      checker.acknowledge(`life of ${id}`, ALIVE);
      mortals.newest = Math.max(mortals.newest, id);
      mortals.alive.push(id);
    },
    async (send) => {
      if (mortals.alive.length < 2) return;
      const id = mortals.alive.shift();
      mortals.doomed.add(id);
      if (await send(`mutation { deleteShop(id: ${id}) }`)) checker.acknowledge(`life of ${id}`, DELETED);
    },
    async (send) => {
      const reviews = ++ticket;
      if (
        !(await send(
          `mutation { createShop(input: { name: "x", source: "kept", reviewCount: ${reviews} }) { id } }`,
        ))
      )
        return;
      checker.acknowledge('count', ++created);
      checker.acknowledge('most reviews', reviews);
    },
    // Only from the version last seen, so that a late move cannot take it back.
    moving(wanderer, 'site', async (send) => {
      const [now] = await sql`select version from shops where id = ${WANDERER}`.catch(() => []);
      const site = now?.version;
      const location = `{ latitude: ${latitudeOf(site)}, longitude: ${longitudeOf(site)} }`;
      const input = `{ location: ${location}, name: "Wanderer ${wordOf(site)}", city: "${wordOf(site)}" }`;
      const move = `updateShop(id: ${WANDERER}, input: ${input}, expectedVersion: ${site}) { id }`;
      return now && (await send(`mutation { ${move} }`)) && site;
    }),
    // Categories have no version, so SQL raises the number and a mutation acknowledges it.
    moving(label, 'label', async (send) => {
      const [now] = await sql`update categories set sort = sort + 1, name = 'Label 1x' || sort + 1 || 'x'
        where id = 2 returning sort`.catch(() => []);
      return now && (await send('mutation { updateCategory(id: 2, input: {}) { id } }')) && now.sort;
    }),
    // The increment is done in SQL so that it only rises. The mutation then acknowledges it.
    async (send) => {
      await sql`update categories set sort = sort + 1 where id = 1`.catch(() => {});
      const data = await send('mutation { updateCategory(id: 1, input: {}) { sort } }');
      if (data) checker.acknowledge('category', data.updateCategory.sort);
    },
  ];

  /** Plain SQL in a transaction that stays open for `ms` after its update. */
  async function updateBySql(id, ms) {
    const [shop] =
      await sql`with changed as (update shops set sold_count = ${++ticket} where id = ${id} returning version)
      select version, pg_sleep(${ms / 1000}) from changed`.catch(() => []);
    if (shop) checker.acknowledgeAfterLease(`shop ${id}`, shop.version);
    return shop ? 1 : 0;
  }
  const sqlWrites = [
    () => updateBySql(anyShop(), 0),
    () => updateBySql(anyShop(), below(20)),
    () => updateBySql(chance(0.5) ? QUIET_SHOP : 1 + below(SHOPS - 1), 0),
  ];
  // Later transactions commit, and are numbered, long before this one.
  const longTransactions = [() => updateBySql(SLOW_SHOP, 200 + below(3000))];
  return { reads, writes, sqlWrites, longTransactions };
}
