import { posts, postTags, tags, users } from './schema.js';

/**
 * What is cached. The server and `breakwater-cache generate` both read it. A read that names
 * a slug, an author or a post is dropped only by changes to those rows.
 */
export const tables = {
  users,
  tags,
  posts: {
    table: posts,
    unique: { bySlug: posts.slug },
    lists: { byAuthor: posts.authorId },
  },
  postTags: { table: postTags, lists: { byPost: postTags.postId } },
};
