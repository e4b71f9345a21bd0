import { hash } from 'node:crypto';
import { ADMIN_TOKEN } from '../../test/support/client.js';
import { shopOf } from './shops.js';

const FIELDS = 'id name address city location { latitude longitude } rating reviewCount avgPrice';
const ONE_SHOP = `query ($id: ID!) { shop(id: $id) { ${FIELDS} } }`;

/** `variables` is JSON text, and `check` is how the load generator checks the answer. */
export function post(query, variables, check) {
  return { query, variables, body: `{"query":"${query}","variables":${variables}}`, ...check };
}

export function oneShop(id) {
  return post(ONE_SHOP, `{"id":"${id}"}`, {
    expected() {
      const { categories: _, ...shop } = shopOf(id);
      return { shop };
    },
  });
}

export function manyShops(ids, { moreFields = '', expectedOf = shopOf } = {}) {
  return post(
    `query ($ids: [ID!]!) { shops(ids: $ids) { ${FIELDS} ${moreFields} categories { id name } } }`,
    `{"ids":["${ids.join('","')}"]}`,
    { expected: () => ({ shops: ids.map(expectedOf) }) },
  );
}

export function update(id, field, value) {
  return post(
    `mutation ($id: ID!, $input: UpdateShopInput!) { updateShop(id: $id, input: $input) { id ${field} } }`,
    `{"id":"${id}","input":{"${field}":${value}}}`,
    {
      headers: `authorization: Bearer ${ADMIN_TOKEN}\r\n`,
      expected: () => ({ updateShop: { id: String(id), [field]: value } }),
    },
  );
}

/** It sets a column that the reads leave out, so their answers stay known. The shop is invalidated all the same. */
export const write = (id, soldCount) => update(id, 'soldCount', soldCount);

const extensionsByQuery = new Map();

function extensionsOf(query) {
  if (!extensionsByQuery.has(query))
    extensionsByQuery.set(query, `{"persistedQuery":{"version":1,"sha256Hash":"${hash('sha256', query)}"}}`);
  return extensionsByQuery.get(query);
}

/** The body that makes a server remember a request's query. */
export const registration = ({ query, variables }) =>
  `{"query":"${query}","variables":${variables},"extensions":${extensionsOf(query)}}`;

function get(request, name, value) {
  const search = `?${name}=${encodeURIComponent(value)}&variables=${encodeURIComponent(request.variables)}`;
  return { ...request, body: undefined, search };
}

/** The ways in which Apollo Client sends operations. Each makes its request from the plain POSTs of `next`. */
export const FORMS = {
  POST: { from: (next) => next() },
  GET: { from: (next, request = next()) => get(request, 'query', request.query) },
  'Persisted, GET': {
    persisted: true,
    from: (next, request = next()) => get(request, 'extensions', extensionsOf(request.query)),
  },
  'Persisted, POST': {
    persisted: true,
    from: (next, request = next()) => ({
      ...request,
      body: `{"variables":${request.variables},"extensions":${extensionsOf(request.query)}}`,
    }),
  },
  'Batch of 5, per operation': {
    operations: 5,
    from(next) {
      const members = Array.from({ length: this.operations }, next);
      return { members, body: `[${members.map(({ body }) => body)}]` };
    },
  },
};
