// A Yoga server of the task tracker that keeps whole responses, with Breakwater's plugin or with Yoga's own.
import { createServer } from 'node:http';
import { useResponseCache } from '@graphql-yoga/plugin-response-cache';
import { drizzle } from 'drizzle-orm/node-postgres';
import { createSchema, createYoga } from 'graphql-yoga';
import { openCache } from '../../dist/cache/index.js';
import { responseCache } from '../../dist/cache/responses/yoga.js';
import { editTask, READS, schema, tables } from '../lib/tracker.js';

const { DATABASE_URL, REDIS_URL, PLUGIN } = process.env;
let db = drizzle(DATABASE_URL, { schema, casing: 'snake_case' });
let plugin = useResponseCache({ session: () => null, includeExtensionMetadata: false });
if (PLUGIN === 'breakwater') {
  const cache = await openCache({ database: db, redisUrl: REDIS_URL });
  db = cache.wrap(db, tables);
  plugin = responseCache(cache, { fields: ['task', 'page'], session: () => null });
}

const typeDefs = `
  type Task { id: Int!, title: String!, version: Int!, owner: String }
  type Query { task(id: Int!): Task, page(project: Int!): [Task!]! }
  type Mutation { edit(id: Int!): Task }`;
const resolvers = {
  Query: {
    task: async (_, { id }) => (await READS['A task by key'][1](db, { task: id }))[0],
    page: (_, keys) => READS['A page of 20 tasks, joined to their owners'][1](db, keys),
  },
  Mutation: { edit: async (_, { id }) => (await editTask(db, id))[0] },
};
const server = createServer(createYoga({ schema: createSchema({ typeDefs, resolvers }), plugins: [plugin] }));
server.listen(0, '127.0.0.1', () => console.log(`serving http://127.0.0.1:${server.address().port}/graphql`));
