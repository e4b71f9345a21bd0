import { HeaderMap } from '@apollo/server';
import { makeExecutableSchema } from '@graphql-tools/schema';
import { pgTable, text } from 'drizzle-orm/pg-core';
import fc from 'fast-check';
import { buildSchema, getVariableValues, graphql, parse, responsePathAsArray } from 'graphql';
import { expect, onTestFinished, test } from 'vitest';
import { openCache } from '../../src/cache/index.js';
import { packedCodec } from '../../src/cache/tables/packed-row.js';
import { restrict } from '../../src/graphql/access.js';
import { createContext } from '../../src/graphql/context.js';
import { Executor } from '../../src/graphql/execution/executor.js';
import { Output } from '../../src/graphql/execution/output.js';
import { variablesReader } from '../../src/graphql/execution/variables.js';
import { GraphqlServer } from '../../src/graphql/graphql-server.js';
import { InternalErrors } from '../../src/graphql/internal-errors.js';
import { plugins } from '../../src/graphql/plugins.js';
import { toAnswer } from '../../src/http/answer.js';
import { loneBudget } from '../support/budget.js';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { seeded } from '../support/random.js';

const stack = await fileStack({ shops: 0 });
const cache = await openCache({ database: stack.url, audit: false });
stack.scope.defer(() => cache.close());

const codec = packedCodec(pgTable('rows', { name: text('name'), secret: text('secret') }));
const ROWS = [codec.fromJson(codec.toJson({ name: 'a', secret: 'hidden' }))];
const TYPES = `
  type Query { rows: [Row], row: Row, number(n: Int!): Int }
  type Mutation { step(n: Int!): Int }
  type Row { name: String, secret: String, needed: String!, where: String }`;

/** Serves a schema that the product has never heard of. */
async function serve({ types = TYPES, resolvers = {}, fields = {}, restrictions = {} } = {}) {
  const Query = {
    ...(types.includes('rows') && { rows: () => ROWS, row: () => ROWS[0] }),
    ...resolvers.Query,
  };
  const schema = restrict(
    makeExecutableSchema({ typeDefs: types, resolvers: { ...resolvers, Query } }),
    restrictions,
  );
  const logger = { info() {}, warn() {}, error() {} };
  const internalErrors = new InternalErrors(logger);
  const executor = new Executor(schema, { fields });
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
    return { ...answer, ...JSON.parse(Buffer.from(answer.body, 'latin1').toString()) };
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

test('a resolver gets its info', async () => {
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
  const fields = { 'Row.secret': { column: 1 } };
  const { ask } = await serve({ fields, restrictions: { 'Row.secret': () => null } });
  for (const role of ['EDITOR', 'READER', 'ADMIN', 'READER']) {
    const { data, shareable, headers } = await ask('{ rows { secret } }', { role });
    expect([data.rows[0].secret, shareable, headers[headers.indexOf('cache-control') + 1]]).toEqual(
      role !== 'READER' ? ['hidden', false, 'private, no-cache'] : [null, true, 'public, max-age=60'],
    );
  }
});

test('cost and the copying of columns follow the hints', async () => {
  const fields = { 'Query.rows': { count: 60_000 }, 'Row.name': { column: 1 } };
  const { ask } = await serve({ fields });
  expect((await ask('{ rows { name } }')).data.rows).toEqual([{ name: 'hidden' }]);
  expect((await ask('{ rows { name secret } }')).errors[0].extensions.limit).toBe('cost');
});

test('any mix of values that are ready, late, null or failing gives the data of graphql-js', async () => {
  const types = `type Query { node: Node } type Mutation { step: Int }
    type Node { text: String, needed: Float!, node: Node, sure: Node!, list: [Node], strict: [Node!]! }`;
  const level = (inner) =>
    `{ text needed ${inner ? ['node', 'sure', 'list', 'strict'].map((name) => name + inner) : ''} }`;
  const query = `{ node ${level(level(level()))} }`;
  let root;
  const resolvers = { Query: { node: () => root } };
  const { ask } = await serve({ types, resolvers });
  const schema = makeExecutableSchema({ typeDefs: types, resolvers });
  const { pick, chance, below, next } = seeded(1);
  const vary = (value) => {
    const outcome = chance(0.03) ? pick([null, new Error('failed')]) : value;
    return chance(0.2) ? Promise.resolve(outcome) : outcome;
  };
  const nodeOf = (depth) => {
    const list = () => vary(range(0, below(3)).map(() => nodeOf(depth - 1)));
    const text = vary(pick(['', 'plain', 'q"\\', '\n\x7f', 'é火😀', '\ud800', 'x'.repeat(70)]));
    const inner = depth > 0 && {
      node: nodeOf(depth - 1),
      sure: nodeOf(depth - 1),
      list: list(),
      strict: list(),
    };
    return vary({ text, needed: vary(pick([-0, 1e21, 1e-7, next()])), ...inner });
  };
  const roots = range(0, 300).map(() => nodeOf(2));
  for (root of roots) {
    const [{ data, errors }, expected] = [await ask(query), await graphql({ schema, source: query })];
    expect([JSON.stringify(data), Boolean(errors)]).toEqual([
      JSON.stringify(expected.data),
      Boolean(expected.errors),
    ]);
  }
});

test('variables are accepted, refused and coerced as graphql-js does', () => {
  const schema = buildSchema(`type Query { a: Int } enum Kind { A }
    input In { a: Int! = 1, b: [Float!], c: In, kind: Kind, id: ID }`);
  const [operation] = parse(
    'query ($a: In, $b: [[Int]!] = [[2]], $__proto__: String, $c: ID! = 1) { a }',
  ).definitions;
  const read = variablesReader(schema, operation);
  const { json, object } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 1, 2 ** 31, 'A', true),
      fc.array(tie('json'), { maxLength: 2 }),
      tie('object'),
    ),
    object: fc.dictionary(fc.constantFrom('a', 'b', 'c', 'kind', 'id', '__proto__'), tie('json'), {
      maxKeys: 2,
    }),
  }));
  const property = fc.property(fc.oneof(object, fc.record({ a: json })), (given) => {
    const { coerced } = getVariableValues(schema, operation.variableDefinitions, given);
    expect(JSON.stringify(read(given))).toBe(JSON.stringify(coerced));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test.each([
  [{ types: `${TYPES} union Found = Row` }, 'cannot run Found'],
  [{ types: `${TYPES} interface Named { name: String }` }, 'cannot run Named'],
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

test('numbers are written as JSON.stringify writes them', () => {
  const decimal = fc
    .tuple(fc.oneof(fc.integer(), fc.integer({ min: -200, max: 200 }), fc.maxSafeInteger()), fc.nat(9))
    .map(([digits, places]) => digits / 10 ** places);
  const written = fc.property(
    fc.oneof(decimal, fc.double(), fc.constantFrom(-0, 1e8, 1e8 - 1e-7)),
    (number) => {
      const output = new Output(loneBudget());
      output.json(number);
      expect(output.take()).toBe(JSON.stringify(number));
    },
  );
  fc.assert(written, { seed: 1, numRuns: 5000 });
});
