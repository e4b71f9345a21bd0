import { ApolloServer } from '@apollo/server';
import { startStandaloneServer } from '@apollo/server/standalone';
import { eq } from 'drizzle-orm';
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

/** Answers once no server can give anything older than the write. */
async function settled(write: PromiseLike<unknown>): Promise<boolean> {
  await write;
  await cache.settle();
  return true;
}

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
    user: (_: unknown, { id }: { id: number }, loaders: Loaders) => loaders.user.load(id),
    post: (_: unknown, { slug }: { slug: string }, loaders: Loaders) => loaders.postBySlug.load(slug),
    headlines: async (_: unknown, _args: unknown, loaders: Loaders) =>
      (await loaders.headlines.load(10)).map(({ title, author }) => ({ title, byline: author.displayName })),
  },
  User: {
    posts: (user: User, _: unknown, loaders: Loaders) => loaders.postsOfAuthor.load(user.id),
  },
  Post: {
    createdAt: (post: Post) => post.createdAt.toISOString(),
    author: (post: Post, _: unknown, loaders: Loaders) => loaders.user.load(post.authorId),
    tags: async (post: Post, _: unknown, loaders: Loaders) =>
      loaders.tag.loadMany((await loaders.tagsOfPost.load(post.id)).map(({ tagId }) => tagId)),
    hasTag: async (post: Post, { id }: { id: number }, loaders: Loaders) =>
      (await loaders.postTag.load({ postId: post.id, tagId: id })) !== null,
  },
  Mutation: {
    saveUser: (_: unknown, user: User) =>
      settled(db.insert(users).values(user).onConflictDoUpdate({ target: users.id, set: user })),
    saveTag: (_: unknown, tag: Tag) =>
      settled(db.insert(tags).values(tag).onConflictDoUpdate({ target: tags.id, set: tag })),
    savePost: (_: unknown, input: PostInput) => settled(savePost(input)),
    deleteUser: (_: unknown, { id }: { id: number }) => settled(db.delete(users).where(eq(users.id, id))),
  },
};

const { url } = await startStandaloneServer(new ApolloServer<Loaders>({ typeDefs, resolvers }), {
  listen: { host: '127.0.0.1', port: Number(process.env.PORT ?? 4000) },
  context: async () => createLoaders(),
});
console.log(`Listening on ${url}`);
