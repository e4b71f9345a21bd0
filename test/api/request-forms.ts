import { hash } from 'node:crypto';

export const persistedAs = (query) => ({ persistedQuery: { version: 1, sha256Hash: hash('sha256', query) } });

export function asPost(payload, headers = {}) {
  const body = JSON.stringify(payload);
  return { method: 'POST', search: '', headers: { 'content-type': 'application/json', ...headers }, body };
}

export function asGet(payload, headers = {}) {
  const parameters = Object.entries(payload)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]);
  const search = `?${new URLSearchParams(parameters)}`;
  return { method: 'GET', search, headers: { 'apollo-require-preflight': '1', ...headers } };
}

export const send = (node, request) => node.http(`/graphql${request.search}`, request);

/** Puts the payloads of `next` into every form that Apollo Client sends. */
export function inEveryForm(next, { pick, chance }) {
  /** Mostly by its hash alone, which is unknown until the query has been sent with it. */
  const persisted = ({ query, ...rest }) => ({
    ...rest,
    query: chance(0.4) ? query : undefined,
    extensions: persistedAs(chance(0.03) ? 'another query' : query),
  });
  const member = (payload) => (chance(0.3) ? persisted(payload) : payload);
  const requestOf = (payload) => {
    const headers = { accept: chance(0.1) ? 'application/graphql-response+json' : '*/*' };
    if (Array.isArray(payload)) return asPost(payload.map(member), headers);
    return pick([asGet, asPost, asPost])(member(payload), headers);
  };
  // A payload that repeats mostly keeps its form, or no response would be cached.
  const requests = new Map();
  return () => {
    const payload = next();
    if (!requests.has(payload) || chance(0.2)) requests.set(payload, requestOf(payload));
    return requests.get(payload);
  };
}
