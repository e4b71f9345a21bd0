import { HeaderMap } from '@apollo/server';
import { makeExecutableSchema } from '@graphql-tools/schema';
import { pgTable, text } from 'drizzle-orm/pg-core';
import { responsePathAsArray } from 'graphql';
import { expect, onTestFinished, test } from 'vitest';
import { openCache } from '../../src/cache/index.js';
import { packedCodec } from '../../src/cache/tables/packed-row.js';
import { restrict } from '../../src/graphql/access.js';
import { createContext } from '../../src/graphql/context.js';
import { Executor } from '../../src/graphql/execution/executor.js';
import { GraphqlServer } from '../../src/graphql/graphql-server.js';
import { InternalErrors } from '../../src/graphql/internal-errors.js';
import { plugins } from '../../src/graphql/plugins.js';
import { toAnswer } from '../../src/http/answer.js';
import { loneBudget } from '../support/budget.js';
import { fileStack } from '../support/fixtures.js';

const stack = await fileStack({ shops: 0 });
const cache = await openCache({ database: stack.url, audit: false });
stack.scope.defer(() => cache.close());

const codec = packedCodec(pgTable('rows', { name: text('name'), secret: text('secret') }));
const ROWS = [codec.fromJson(codec.toJson({ name: 'a', secret: 'hidden' }))];
/** They make rows worth keeping as text, which is where a mistake would show. */
const MEMOISED = Object.fromEntries(
  ['name', 'secret', 'where'].map((name) => [`Row.${name}`, { readsRows: true }]),
);
const TYPES = `
  type Query { rows: [Row], row: Row, number(n: Int!): Int }
  type Mutation { step(n: Int!): Int }
  type Row { name: String, secret: String, needed: String!, where: String }`;

/** Serves a schema that the product has never heard of. */
async function serve({ types = TYPES, resolvers = {}, fields = {}, restrictions = {} } = {}) {
  const Query = { rows: () => ROWS, row: () => ROWS[0], ...resolvers.Query };
  const schema = restrict(
    makeExecutableSchema({ typeDefs: types, resolvers: { ...resolvers, Query } }),
    restrictions,
  );
  const logger = { info() {}, warn() {}, error() {} };
  const internalErrors = new InternalErrors(logger);
  const executor = new Executor(schema, { fields: { ...MEMOISED, ...fields } }, 1e6);
  const server = await GraphqlServer.start(executor, logger, internalErrors);
  onTestFinished(() => server.stop());

  const ask = async (query, { variables = {}, role = 'READER' } = {}) => {
    const budget = loneBudget();
    const context = createContext(
      { cache },
      { viewer: { role }, budget, operations: 1, startedAt: performance.now() },
    );
    const headers = new HeaderMap([['content-type', 'application/json']]);
    const response = await server.execute(
      { method: 'POST', search: '', headers, body: { query, variables } },
      context,
    );
    const answer = toAnswer(response, context, { maxAge: 60, authorized: false });
    return { ...answer, ...JSON.parse(answer.body) };
  };
  return { ask, internalErrors };
}

test('a query that fails runs each resolver once, whether or not it was vetted', async () => {
  let calls = 0;
  const name = () => `call ${++calls}`;
  const { ask, internalErrors } = await serve({ resolvers: { Row: { name } } });
  for (const round of [1, 2]) {
    const { data, errors } = await ask('{ row { name } rows { needed } }');
    expect(data).toEqual({ row: { name: `call ${round}` }, rows: [null] });
    expect(errors).toMatchObject([{ message: 'Internal server error', path: ['rows', 0, 'needed'] }]);
    expect(internalErrors.count).toBe(round);
  }
});

test('an error is classified by its kind, not by its words', async () => {
  const number = () => Promise.reject(new Error('Argument "password" is hunter2'));
  const { ask } = await serve({ resolvers: { Query: { number } } });
  const query = 'query ($n: Int = 1) { number(n: $n) }';
  expect((await ask(query)).errors).toMatchObject([{ message: 'Internal server error' }]);
  expect((await ask(query, { variables: { n: null } })).errors[0].extensions.code).toBe('BAD_USER_INPUT');
});

test('a resolver gets its info, and text that depends on it is not reused', async () => {
  const where = (...[, , , info]) =>
    [info.parentType, info.fieldName, ...responsePathAsArray(info.path)].join(' ');
  const secret = (_row, _args, _context, info) => String(info.variableValues.n);
  const rows = () => [ROWS[0], ROWS[0]];
  const { ask } = await serve({ resolvers: { Query: { rows }, Row: { where, secret } } });
  expect((await ask('{ rows { w: where } }')).data.rows).toEqual([
    { w: 'Row where rows 0 w' },
    { w: 'Row where rows 1 w' },
  ]);
  for (const n of [1, 2]) {
    const { data } = await ask('query ($n: Int!) { number(n: $n) rows { secret } }', { variables: { n } });
    expect(data.rows[0].secret).toBe(String(n));
  }
});

test('mutations run one after another, and are closed to the public without being listed', async () => {
  const events = [];
  const step = async (_root, { n }) => {
    events.push(`begin ${n}`);
    await new Promise(setImmediate);
    return events.push(`end ${n}`);
  };
  const { ask } = await serve({ resolvers: { Mutation: { step } } });
  const mutation = 'mutation { a: step(n: 1) b: step(n: 2) }';
  expect((await ask(mutation)).errors[0].extensions.code).toBe('UNAUTHENTICATED');
  await ask(mutation, { role: 'ADMIN' });
  expect(events).toEqual(['begin 1', 'end 1', 'begin 2', 'end 2']);
});

test('a newly restricted field leaks through no cache', async () => {
  const fields = { 'Row.secret': { readsRows: true, json: () => '"copied"' } };
  const { ask } = await serve({ fields, restrictions: { 'Row.secret': () => null } });
  for (const role of ['EDITOR', 'READER', 'ADMIN', 'READER']) {
    const { data, shareable, headers } = await ask('{ rows { secret } }', { role });
    expect([data.rows[0].secret, shareable, headers[headers.indexOf('cache-control') + 1]]).toEqual(
      role !== 'READER' ? ['hidden', false, 'private, no-cache'] : [null, true, 'public, max-age=60'],
    );
  }
});

test('cost and memoisation follow the hints', async () => {
  let calls = 0;
  const fields = { 'Query.rows': { count: 60_000 } };
  const { ask } = await serve({ fields, resolvers: { Row: { name: () => String(++calls) } } });
  for (const _ of [1, 2]) expect((await ask('{ rows { name } }')).data.rows).toEqual([{ name: '1' }]);
  expect((await ask('{ rows { name secret } }')).errors[0].extensions.limit).toBe('cost');
});

test.each([
  [{ types: `${TYPES} union Found = Row` }, 'cannot run Found'],
  [{ types: `${TYPES} interface Named { name: String }` }, 'cannot run Named'],
  [{ types: `${TYPES} type Subscription { row: Row }` }, 'cannot run subscriptions'],
  [{ fields: { 'Query.rowz': { count: 2 } } }, 'hint for Query.rowz'],
  [{ restrictions: { 'Row.secrets': 'adminOnly' } }, 'Row.secrets is restricted'],
])('what would go wrong silently stops the start: %j', async (options, message) => {
  await expect(serve(options)).rejects.toThrow(message);
});

test('an Apollo plugin that expects to see every request stops the start', async () => {
  plugins.push({ requestDidStart: async () => {} });
  onTestFinished(() => void plugins.pop());
  await expect(serve()).rejects.toThrow('would miss most requests');
});
