import { desc } from 'drizzle-orm';
import { posts, postTags, tags, users } from './schema.js';

/** What is cached. The server and `breakwater-cache generate` both read it. */
export const tables = {
  users,
  tags,
  posts: {
    table: posts,
    unique: { bySlug: posts.slug },
    lists: { byAuthor: { by: posts.authorId, orderBy: desc(posts.createdAt) } },
  },
  postTags: { table: postTags, lists: { byPost: postTags.postId } },
};
