import { ApolloServer } from '@apollo/server';
import { startStandaloneServer } from '@apollo/server/standalone';
import { responseCache } from 'breakwater-cache/apollo';
import { and, desc, eq, getTableColumns } from 'drizzle-orm';
import { cache, createLoaders, db, type Loaders } from './data.js';
import { posts, postTags, tags, users } from './schema.js';

type User = typeof users.$inferSelect;
type Tag = typeof tags.$inferSelect;
type Post = typeof posts.$inferSelect;
type PostInput = Pick<Post, 'slug' | 'title' | 'authorId'> & { tagIds: number[] };

const typeDefs = `#graphql
  type User { id: Int!, displayName: String!, posts: [Post!]! }
  type Tag { id: Int!, label: String! }
  type Post { slug: String!, title: String!, createdAt: String!, author: User, tags: [Tag]!, hasTag(id: Int!): Boolean! }
  type Headline { title: String!, byline: String! }
  type Query { user(id: Int!): User, post(slug: String!): Post, headlines: [Headline!]! }
  type Mutation {
    saveUser(id: Int!, displayName: String!): Boolean
    saveTag(id: Int!, label: String!): Boolean
    savePost(slug: String!, title: String!, authorId: Int!, tagIds: [Int!]!): Boolean
    deleteUser(id: Int!): Boolean
  }`;

const done = (write: PromiseLike<unknown>): PromiseLike<boolean> => write.then(() => true);

function savePost({ tagIds, ...post }: PostInput): Promise<void> {
  return db.transaction(async (tx) => {
    const [{ id }] = await tx
      .insert(posts)
      .values(post)
      .onConflictDoUpdate({ target: posts.slug, set: post })
      .returning();
    await tx.delete(postTags).where(eq(postTags.postId, id));
    if (tagIds.length > 0) await tx.insert(postTags).values(tagIds.map((tagId) => ({ postId: id, tagId })));
  });
}

const resolvers = {
  Query: {
    user: (_: unknown, { id }: { id: number }) => db.query.users.findFirst({ where: eq(users.id, id) }),
    post: (_: unknown, { slug }: { slug: string }) =>
      db.query.posts.findFirst({ where: eq(posts.slug, slug) }),
    async headlines() {
      const newest = await db.query.posts.findMany({
        with: { author: true },
        orderBy: desc(posts.id),
        limit: 10,
      });
      return newest.map(({ title, author }) => ({ title, byline: author.displayName }));
    },
  },
  User: {
    posts: (user: User) =>
      db.select().from(posts).where(eq(posts.authorId, user.id)).orderBy(desc(posts.createdAt)),
  },
  Post: {
    createdAt: (post: Post) => post.createdAt.toISOString(),
    author: (post: Post, _: unknown, loaders: Loaders) => loaders.user.load(post.authorId),
    tags: (post: Post) =>
      db
        .select(getTableColumns(tags))
        .from(postTags)
        .innerJoin(tags, eq(tags.id, postTags.tagId))
        .where(eq(postTags.postId, post.id))
        .orderBy(tags.id),
    hasTag: async (post: Post, { id }: { id: number }) =>
      (await db.$count(postTags, and(eq(postTags.postId, post.id), eq(postTags.tagId, id)))) > 0,
  },
  Mutation: {
    saveUser: (_: unknown, user: User) =>
      done(db.insert(users).values(user).onConflictDoUpdate({ target: users.id, set: user })),
    saveTag: (_: unknown, tag: Tag) =>
      done(db.insert(tags).values(tag).onConflictDoUpdate({ target: tags.id, set: tag })),
    savePost: (_: unknown, input: PostInput) => done(savePost(input)),
    deleteUser: (_: unknown, { id }: { id: number }) => done(db.delete(users).where(eq(users.id, id))),
  },
};

// Everyone is given the same answers, so all are one session.
const responses = responseCache<Loaders>(cache, {
  fields: ['user', 'post', 'headlines'],
  session: () => null,
});
const server = new ApolloServer<Loaders>({ typeDefs, resolvers, plugins: [responses] });
const { url } = await startStandaloneServer(server, {
  listen: { host: '127.0.0.1', port: Number(process.env.PORT ?? 4000) },
  context: responses.context(createLoaders),
});
console.log(`Listening on ${url}`);
