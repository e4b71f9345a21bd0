// A JSON API for one table, never stale on any number of nodes.
//   DATABASE_URL=postgres://... REDIS_URL=redis://... PORT=3000 npx tsx examples/books.ts
import { createServer, type IncomingMessage } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { changeLogSql, openCache, triggerSql } from 'breakwater/cache';
import { pgTable, text } from 'drizzle-orm/pg-core';
import postgres from 'postgres';

const books = pgTable('books', { isbn: text('isbn').primaryKey(), title: text('title').notNull() });
const { DATABASE_URL = '', REDIS_URL, PORT = '3000' } = process.env;

// In a real application these statements go in a migration.
const setup = postgres(DATABASE_URL, { onnotice: () => {} });
await setup.begin(async (sql) => {
  await sql`select pg_advisory_xact_lock(1)`;
  await sql`create table if not exists books (isbn text primary key, title text not null)`;
  for (const statement of [...changeLogSql, ...triggerSql(books)]) await sql.unsafe(statement);
});
await setup.end();

const cache = await openCache({ database: DATABASE_URL, redisUrl: REDIS_URL });
const cachedBooks = cache.table(books);

/** PUT /ISBN stores the body as the title. GET /ISBN,ISBN,... reads any number of books in one batch. */
async function answer(req: IncomingMessage): Promise<unknown> {
  const path = decodeURIComponent(req.url?.slice(1) ?? '');
  if (req.method !== 'PUT') {
    const loader = cachedBooks.loader();
    return Promise.all(path.split(',').map((isbn) => loader.load(isbn)));
  }
  const book = { isbn: path, title: await readBody(req) };
  return cachedBooks.write((db) =>
    db.insert(books).values(book).onConflictDoUpdate({ target: books.isbn, set: book }).returning(),
  );
}

createServer(async (req, res) => {
  res.setHeader('content-type', 'application/json');
  try {
    res.end(JSON.stringify(await answer(req)));
  } catch (error) {
    res.writeHead(503).end(JSON.stringify({ error: (error as { code?: string }).code ?? 'FAILED' }));
  }
}).listen(Number(PORT), '127.0.0.1', () => console.log(`Listening on http://127.0.0.1:${PORT}`));
