import { desc, relations } from 'drizzle-orm';
import { drizzle as overPg } from 'drizzle-orm/node-postgres';
import { bigint, integer, jsonb, pgTable, primaryKey, text, timestamp } from 'drizzle-orm/pg-core';
import { drizzle as overPostgresJs } from 'drizzle-orm/postgres-js';
import pg from 'pg';
import { install } from '../../src/cache/index.js';
import { postgresPort } from '../support/fixtures.js';
import { openNode, startLogEarlier } from '../support/library.js';
import { connect, databaseUrl } from '../support/postgres.js';
import { PostgresProxy } from '../support/postgres-proxy.js';
import { startStack } from '../support/stack.js';

export const users = pgTable('users', {
  id: integer().primaryKey(),
  fullName: text(),
  karma: bigint({ mode: 'bigint' }),
});
export const posts = pgTable('posts', {
  id: integer().primaryKey(),
  authorId: integer(),
  urlSlug: text(),
  title: text(),
  postedAt: timestamp({ withTimezone: true }),
  extra: jsonb(),
});
export const userTags = pgTable(
  'user_tags',
  { userId: integer(), tag: text(), weight: integer() },
  (table) => [primaryKey({ columns: [table.userId, table.tag] })],
);
const schema = {
  users,
  posts,
  userTags,
  postRelations: relations(posts, ({ one }) => ({
    author: one(users, { fields: [posts.authorId], references: [users.id] }),
  })),
};

export const tables = {
  users: { table: users, collections: { names: [users.fullName] } },
  posts: {
    table: posts,
    unique: { bySlug: posts.urlSlug, byAuthorAndTitle: [posts.authorId, posts.title] },
    lists: { byAuthor: { by: posts.authorId, orderBy: desc(posts.postedAt) } },
    collections: { titles: [posts.title], authors: { groupBy: posts.authorId } },
  },
  userTags: { table: userTags, lists: { byTag: userTags.tag } },
};

/** An application's own Drizzle instance, on each driver. */
export const DRIVERS = {
  'node-postgres': (scope, url, options = {}) => {
    const pool = new pg.Pool({ connectionString: url, ...options }).on('error', () => {});
    scope.defer(() => pool.end());
    return overPg(pool, { schema, casing: 'snake_case' });
  },
  'postgres.js': (scope, url) => overPostgresJs(connect(scope, url), { schema, casing: 'snake_case' }),
};

/** Three users with two posts each, and two nodes. The second reaches Postgres through `proxy`. */
export async function startBlog(scope, driver) {
  const stack = await startStack(scope, postgresPort, { shops: 0, template: 'template0' });
  await stack.sql.unsafe(`create table users (id int primary key, full_name text, karma bigint);
    create table posts (id int primary key, author_id int, url_slug text unique, title text, posted_at timestamptz, extra jsonb);
    create table user_tags (user_id int, tag text, weight int, primary key (user_id, tag));
    insert into users select n, 'User ' || n, n from generate_series(1, 3) n;
    insert into posts select n, (n + 1) / 2, 'post-' || n, 'Post ' || n, to_timestamp(n), '{"a": [1]}' from generate_series(1, 6) n`);
  const db = DRIVERS[driver](scope, stack.url);
  await install(db, tables);
  await startLogEarlier(stack.sql);
  const proxy = await new PostgresProxy(postgresPort).listen(scope);
  const nodeOn = async (database, options) => {
    const cache = await openNode(stack, { database, ...options });
    return { cache, ...cache.tables(tables) };
  };
  const a = await nodeOn(db);
  const b = await nodeOn(DRIVERS[driver](scope, databaseUrl(proxy.port, stack.database)));
  await Promise.all([a.cache.filtersBuilt(), b.cache.filtersBuilt()]);
  await a.cache.settle();
  return { ...stack, db, a, b, proxy, nodeOn };
}
