// A JSON API for one table, never stale on any number of nodes.
//   DATABASE_URL=postgres://... REDIS_URL=redis://... PORT=3000 npx tsx examples/books.ts
import { createServer, type IncomingMessage } from 'node:http';
import { text as readBody } from 'node:stream/consumers';
import { install, openCache } from 'breakwater/cache';
import { pgTable, text } from 'drizzle-orm/pg-core';
import { drizzle } from 'drizzle-orm/postgres-js';

const books = pgTable('books', { isbn: text().primaryKey(), title: text().notNull() });
const tables = { books };
const { DATABASE_URL = '', REDIS_URL, PORT = '3000' } = process.env;
const db = drizzle({ connection: { url: DATABASE_URL, onnotice: () => {} } });

// In a real application this is the migration step.
await db.transaction(async (tx) => {
  await tx.execute('select pg_advisory_xact_lock(1)');
  await tx.execute('create table if not exists books (isbn text primary key, title text not null)');
  await install(tx, tables);
});

const cache = await openCache({ database: db, redisUrl: REDIS_URL });
const cached = cache.tables(tables);

/** PUT /ISBN stores the body as the title. GET /ISBN,ISBN,... reads any number of books in one batch. */
async function answer(req: IncomingMessage): Promise<unknown> {
  const path = decodeURIComponent(req.url?.slice(1) ?? '');
  if (req.method !== 'PUT') {
    const loader = cached.books.loader();
    return Promise.all(path.split(',').map((isbn) => loader.load(isbn)));
  }
  const book = { isbn: path, title: await readBody(req) };
  const stored = await db
    .insert(books)
    .values(book)
    .onConflictDoUpdate({ target: books.isbn, set: book })
    .returning();
  await cache.settle();
  return stored;
}

createServer(async (req, res) => {
  res.setHeader('content-type', 'application/json');
  try {
    res.end(JSON.stringify(await answer(req)));
  } catch (error) {
    res.writeHead(503).end(JSON.stringify({ error: (error as { code?: string }).code ?? 'FAILED' }));
  }
}).listen(Number(PORT), '127.0.0.1', () => console.log(`Listening on http://127.0.0.1:${PORT}`));
