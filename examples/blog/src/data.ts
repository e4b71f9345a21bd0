import { openCache } from 'breakwater-cache';
import { desc } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import * as schema from './schema.js';
import { tables } from './tables.js';

export const db = drizzle(process.env.DATABASE_URL ?? '', { schema, casing: 'snake_case' });
export const cache = await openCache({ database: db, redisUrl: process.env.REDIS_URL });
const cached = cache.tables(tables);

const headlines = cached.posts.query({
  name: 'headlines',
  alsoReads: [cached.users],
  load: (db, limits: number[]) =>
    Promise.all(
      limits.map((limit) =>
        db.query.posts.findMany({ with: { author: true }, orderBy: desc(schema.posts.id), limit }),
      ),
    ),
});

/** New ones for each request. */
export const createLoaders = () => ({
  user: cached.users.loader(),
  tag: cached.tags.loader(),
  postBySlug: cached.posts.loader('bySlug'),
  postsOfAuthor: cached.posts.loader('byAuthor'),
  tagsOfPost: cached.postTags.loader('byPost'),
  postTag: cached.postTags.loader(),
  headlines: headlines.loader(),
});

export type Loaders = ReturnType<typeof createLoaders>;
