import { ADMIN_TOKEN } from '../../test/support/client.js';
import { seeded } from '../../test/support/random.js';
import { shopOf, zipf } from './shops.js';

const FIELDS = 'id name address city location { latitude longitude } rating reviewCount avgPrice';

export function oneShop(id) {
  return {
    body: `{"query":"query ($id: ID!) { shop(id: $id) { ${FIELDS} } }","variables":{"id":"${id}"}}`,
    expected() {
      const { categories: _, ...shop } = shopOf(id);
      return { shop };
    },
  };
}

export function manyShops(ids) {
  const query = `query ($ids: [ID!]!) { shops(ids: $ids) { ${FIELDS} categories { id name } } }`;
  return {
    body: `{"query":"${query}","variables":{"ids":["${ids.join('","')}"]}}`,
    expected: () => ({ shops: ids.map(shopOf) }),
  };
}

/** It sets a column that the reads leave out, so their answers stay known. The shop is invalidated all the same. */
export function write(id, soldCount) {
  const query =
    'mutation ($id: ID!, $input: UpdateShopInput!) { updateShop(id: $id, input: $input) { id soldCount } }';
  return {
    body: JSON.stringify({ query, variables: { id: String(id), input: { soldCount } } }),
    headers: `authorization: Bearer ${ADMIN_TOKEN}\r\n`,
    expected: () => ({ updateShop: { id: String(id), soldCount } }),
  };
}

/** Each `start` gives the function that makes the next request. */
const workload = (title, shops, request) => ({
  title,
  shops,
  start(seed) {
    const random = seeded(seed);
    const id = zipf(shops, random);
    return () => request(id, random);
  },
});

export const WORKLOADS = {
  one: workload('One shop, warm', 10_000, (id) => oneShop(id())),
  fifty: workload('50 shops with categories', 10_000, (id) => manyShops(Array.from({ length: 50 }, id))),
  writes: {
    ...workload('One shop, 1% writes', 10_000, (id, random) =>
      random.chance(0.01) ? write(id(), random.below(1e9)) : oneShop(id()),
    ),
    writes: true,
  },
  million: workload('One shop of a million', 1_000_000, (id) => oneShop(id())),
};
