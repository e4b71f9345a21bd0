import { ApolloServer, HeaderMap } from '@apollo/server';
import { eq, sql as fragment } from 'drizzle-orm';
import { integer, pgTable, text } from 'drizzle-orm/pg-core';
import { drizzle } from 'drizzle-orm/postgres-js';
import { createSchema, createYoga } from 'graphql-yoga';
import { describe, expect, test } from 'vitest';
import { install } from '../../src/cache/index.js';
import * as apollo from '../../src/cache/responses/apollo.js';
import * as yoga from '../../src/cache/responses/yoga.js';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { openNode, startLogEarlier } from '../support/library.js';
import { connect } from '../support/postgres.js';
import { seeded } from '../support/random.js';

const users = pgTable('users', { id: integer().primaryKey(), name: text().notNull() });
const posts = pgTable('posts', { id: integer().primaryKey(), title: text().notNull(), author: integer() });
const unlisted = pgTable('unlisted', { id: integer().primaryKey() });
const tables = { users, posts };

const stack = await fileStack({ shops: 0 });
await stack.sql.unsafe(`create table users (id int primary key, name text not null);
  create table posts (id int primary key, title text not null, author int); create table unlisted (id int primary key);
  insert into users select n, 'User ' || n from generate_series(1, 9) n;
  insert into posts select n, 'Post ' || n, n from generate_series(1, 9) n`);
const plain = drizzle(connect(stack.scope, stack.url));
await install(plain, tables);
await startLogEarlier(stack.sql);
const [cache, elsewhere] = await Promise.all([0, 1].map(() => openNode(stack, { database: plain })));
const [db, writer] = [cache.wrap(plain, tables), elsewhere.wrap(plain, tables)];
const cached = cache.tables(tables);

const rename = (id, name) => writer.update(users).set({ name }).where(eq(users.id, id));
const retitle = (id, title) => writer.update(posts).set({ title }).where(eq(posts.id, id));

const typeDefs = `
  type Query { post(id: Int!): Post, me: User, random: Float }
  type Mutation { post(id: Int!): Post }
  type User { name: String }
  type Post { title: String, author: User, mine: Boolean, fails: Int, unlisted: Int, clock: String, refuses: Int, writes: Int }`;

let runs = 0;
let beforeAnswer;
async function post(_root, { id }) {
  runs++;
  const [found] = await db.select().from(posts).where(eq(posts.id, id));
  await beforeAnswer?.();
  return found;
}
const resolvers = {
  Query: { post, me: (_root, _args, { user }) => user, random: Math.random },
  Mutation: { post },
  Post: {
    author: ({ author }, _args, { loader }) => loader.load(author),
    mine: ({ author }, _args, { user }) => author === user?.id,
    fails: () => Promise.reject(new Error('No.')),
    unlisted: () => db.$count(unlisted),
    clock: async () => (await db.select({ at: fragment`now()::text` }).from(users))[0].at,
    refuses: () => void apollo.doNotKeep(),
    writes: () => db.delete(unlisted).then(() => 1),
  },
};
async function contextOf(header) {
  if (header === 'expired') throw new Error('Sign in again.');
  const [user] = header
    ? await db
        .select()
        .from(users)
        .where(eq(users.id, Number(header)))
    : [];
  return { user, loader: cached.users.loader() };
}
const OPTIONS = { fields: ['post', 'me'], session: ({ user }) => user?.id ?? null };
const silent = { debug() {}, info() {}, warn() {}, error() {} };

/** Each gives the function that posts a body as a user. `decorate` is another plugin, which changes results in place. */
const SERVERS = {
  async Apollo(options, decorate) {
    const plugin = apollo.responseCache(cache, options);
    const other = {
      requestDidStart: async () => ({
        willSendResponse: async ({ response }) => decorate?.(response.body.singleResult),
      }),
    };
    const server = new ApolloServer({
      ...{ typeDefs, resolvers, plugins: [other, plugin], logger: silent },
      ...{ allowBatchedHttpRequests: true, stopOnTerminationSignals: false },
    });
    await server.start();
    stack.scope.defer(() => server.stop());
    const context = plugin.context(contextOf);
    const headers = new HeaderMap([['content-type', 'application/json']]);
    const send = async (body, user) => {
      const httpGraphQLRequest = { method: 'POST', headers, search: '', body };
      const response = await server.executeHTTPGraphQLRequest({
        httpGraphQLRequest,
        context: () => context(user),
      });
      return JSON.parse(response.body.string);
    };
    return { send, stats: plugin.stats };
  },
  async Yoga(options, decorate) {
    const plugin = yoga.responseCache(cache, options);
    const other = { onExecute: () => ({ onExecuteDone: ({ result }) => decorate?.(result) }) };
    const server = createYoga({
      ...{ schema: createSchema({ typeDefs, resolvers }), plugins: [other, plugin] },
      ...{ batching: true, logging: false, maskedErrors: false },
      context: ({ request }) => contextOf(request.headers.get('user')),
    });
    const send = async (body, user) => {
      const headers = { 'content-type': 'application/json', ...(user && { user }) };
      return (await server.fetch('/graphql', { method: 'POST', headers, body: JSON.stringify(body) })).json();
    };
    return { send, stats: plugin.stats };
  },
};

const POST = 'query ($id: Int!) { post(id: $id) { title mine author { name } } }';

describe.for(Object.keys(SERVERS))('with %s', async (name) => {
  const start = SERVERS[name];
  const { send, stats } = await start(OPTIONS);
  const read = async (id, user) => (await send({ query: POST, variables: { id } }, user)).data.post;
  const runsOf = async (work) => {
    const before = runs;
    await work();
    return runs - before;
  };

  test('a response is kept until a row that it read changes, by a loader or a wrapped read', async () => {
    expect(await runsOf(() => read(1))).toBe(1);
    await Promise.all([retitle(2, 'Another post'), rename(2, 'Another user')]);
    expect([await runsOf(() => read(1)), stats]).toEqual([0, { hits: 1, misses: 1 }]);
    await retitle(1, `Title ${name}`);
    expect((await read(1)).title).toBe(`Title ${name}`);
    await rename(1, `Name ${name}`);
    expect((await read(1)).author.name).toBe(`Name ${name}`);
  });

  test('each session has its own, and the context function still checks every request', async () => {
    for (const _ of [1, 2]) {
      expect([(await read(3, '3')).mine, (await read(3, '4')).mine, (await read(3)).mine]).toEqual([
        true,
        false,
        false,
      ]);
    }
    expect((await send({ query: POST, variables: { id: 3 } }, 'expired')).data).toBeUndefined();
  });

  test('what the context function read counts', async () => {
    const me = async () => (await send({ query: '{ me { name } post(id: 1) { title } }' }, '5')).data.me.name;
    await me();
    expect(await runsOf(me)).toBe(0);
    await rename(5, `Me ${name}`);
    expect(await me()).toBe(`Me ${name}`);
  });

  test('a response that a write overtook is not served again', async () => {
    beforeAnswer = () => retitle(6, `Overtaken ${name}`);
    const overtaken = await read(6);
    beforeAnswer = undefined;
    expect(overtaken.title).not.toBe(`Overtaken ${name}`);
    expect((await read(6)).title).toBe(`Overtaken ${name}`);
  });

  test.for([
    ...['fails', 'unlisted', 'clock', 'refuses', 'writes'].map((field) => `{ post(id: 7) { ${field} } }`),
    'mutation { post(id: 7) { title } }',
    '{ post(id: 7) { title } me: random }',
    '{ post(id: 7) { title } ...A } fragment A on Query { ... { random } }',
  ])('this is not kept: %s', async (query) => {
    for (const _ of range(0, 3)) expect(await runsOf(() => send({ query }))).toBe(1);
  });

  test('the operation that is named decides', async () => {
    const query =
      'query A { __typename post(id: 8) { title } } query B { post(id: 8) { mine } } query C { post(id: 8) { title } random }';
    const counts = [];
    for (const operationName of 'ABCABC') counts.push(await runsOf(() => send({ query, operationName })));
    expect(counts).toEqual([1, 1, 1, 0, 0, 1]);
  });

  test('nothing is kept from a batch', async () => {
    const one = { query: '{ post(id: 9) { author { name } } }' };
    expect(await send([one, one])).toHaveLength(2);
    expect(await runsOf(() => send(one))).toBe(1);
  });

  test("another plugin's changes are sent, and not kept", async () => {
    let isOn = true;
    const other = await start(OPTIONS, (result) => {
      if (isOn) result.data.post.title += '!';
      result.extensions = { isOn };
    });
    const ask = () => other.send({ query: '{ post(id: 9) { title } }' });
    const answer = (title) => ({ data: { post: { title } }, extensions: { isOn } });
    expect([await ask(), await ask()]).toEqual([answer('Post 9!'), answer('Post 9!')]);
    isOn = false;
    expect([await ask(), other.stats.hits]).toEqual([answer('Post 9'), 2]);
  });

  test('once it is full, what is asked once pushes out nothing', async () => {
    const small = await start({ ...OPTIONS, memoryBytes: 20_000 });
    const ask = (id) => small.send({ query: POST, variables: { id } });
    for (const id of range(1, 80)) await ask(id);
    expect(await runsOf(() => ask(1))).toBe(0);
    expect(await runsOf(() => ask(80))).toBe(1);
    expect(await runsOf(() => ask(80))).toBe(0);
  });

  test('it must be told who is asking and what may be kept', async () => {
    await expect(start({ fields: ['post'] })).rejects.toThrow('needs "session"');
    await expect(start({ session: () => null })).rejects.toThrow('needs "fields"');
    await expect(start({ ...OPTIONS, ttl: 5 })).rejects.toThrow('"ttl"');
    const misspelt = start({ ...OPTIONS, fields: ['posts'] }).then((server) =>
      server.send({ query: '{ random }' }),
    );
    expect(await misspelt.then(JSON.stringify, String)).toContain('Query has no such field');
    for (const session of [({ usr }) => usr?.id, ({ user }) => user, async () => 'a', () => Number.NaN]) {
      const { data } = await (await start({ ...OPTIONS, session })).send({ query: '{ me { name } }' }, '1');
      expect(data).toBeUndefined();
    }
  });

  test('requests that overlap each get their own receipt', async () => {
    const random = seeded(27);
    const [titles, names] = [new Map(), new Map()];
    const before = stats.hits;
    for (const step of range(0, 25)) {
      const [id, value] = [1 + random.below(4), `${name} ${step}`];
      const [write, model] = random.chance(0.5) ? [retitle, titles] : [rename, names];
      await write(id, value);
      model.set(id, value);
      const ids = range(0, 6).map(() => 1 + random.below(4));
      const found = await Promise.all(ids.map((each) => read(each)));
      for (const [index, { title, author }] of found.entries()) {
        expect(title).toBe(titles.get(ids[index]) ?? title);
        expect(author.name).toBe(names.get(ids[index]) ?? author.name);
      }
    }
    expect(stats.hits - before).toBeGreaterThan(50);
  });
});

test('Apollo keeps nothing, and says why, if its context function is not wrapped', async () => {
  const warnings = [];
  const server = new ApolloServer({
    ...{ typeDefs, resolvers, stopOnTerminationSignals: false },
    plugins: [apollo.responseCache(cache, OPTIONS)],
    logger: { ...silent, warn: (message) => warnings.push(message) },
  });
  const before = runs;
  for (const _ of range(0, 3)) await server.executeOperation({ query: '{ post(id: 1) { title } }' });
  await server.stop();
  expect([runs - before, warnings]).toEqual([3, [expect.stringContaining('context()')]]);
});
