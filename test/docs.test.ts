import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sql } from 'drizzle-orm';
import { pgTable, text } from 'drizzle-orm/pg-core';
import { drizzle } from 'drizzle-orm/postgres-js';
import { expect, test } from 'vitest';
import { install } from '../src/cache/index.js';
import { addSampleShops } from '../src/catalog/samples.js';
import { withConnection } from '../src/db/database.js';
import { connectPostgres } from '../src/db/postgres.js';
import { testStack } from './support/fixtures.js';
import { openNode } from './support/library.js';
import { scratchFolder } from './support/processes.js';

const docs = readdirSync('docs', { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const pages = ['README.md', 'CHANGELOG.md', 'packages/cache/README.md', 'examples/blog/README.md', ...docs];
const found = (pattern) =>
  pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(pattern)].map(([, match]) => ({ page, match })),
  );

test('every GraphQL example runs on the sample shops', async () => {
  const stack = await testStack({ shops: 0 });
  await withConnection(connectPostgres(stack.url), addSampleShops);
  const node = await stack.addNode();
  // The guide's have variables, and a test of their own.
  const examples = found(/```graphql\n(.*?)```/gs).filter(
    ({ page }) => page !== 'docs/guide/build-your-own-locator.md',
  );
  expect(examples.length).toBeGreaterThan(5);
  for (const { match } of examples) await node.must(match);
});

test("the library's recipe for a view follows its table", async () => {
  const stack = await testStack({ shops: 0 });
  const books = pgTable('books', { isbn: text().primaryKey(), title: text().notNull() });
  await stack.sql`create table books (isbn text primary key, title text not null)`;
  await stack.sql`insert into books values ('a', 'One'), ('b', 'Two')`;
  await install(drizzle(stack.sql), { books });
  const cache = await openNode(stack);

  const { match: recipe } = found(/```ts\n(.*?)```/gs).find(({ match }) => match.includes('cache.view('));
  const file = join(scratchFolder(stack.scope), 'recipe.ts');
  writeFileSync(file, `export default async (cache, cached, books, sql) => { ${recipe} return titles; };`);
  const titles = await (await import(file)).default(cache, cache.tables({ books }), books, sql);
  const after = async (statements) => {
    await stack.sql.unsafe(statements);
    await cache.settle();
    return Object.fromEntries((await titles.read(cache.reads())).byIsbn);
  };

  expect(await after(`insert into books values ('c,"', 'Three')`)).toEqual({
    a: 'One',
    b: 'Two',
    'c,"': 'Three',
  });
  expect(await after(`delete from books where isbn <> 'a'; update books set title = 'New'`)).toEqual({
    a: 'New',
  });
  expect(await after('truncate books')).toEqual({});
});

test('the README lists every page', () => {
  const readme = readFileSync('README.md', 'utf8');
  expect(docs.filter((page) => !readme.includes(`](${page})`))).toEqual([]);
});

test('every link leads to a file and a heading that exist', () => {
  const anchorsOf = (file) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  // One that is followed by a backtick is an example in code.
  const broken = found(/\]\((?!http)([^)]+)\)(?!`)/g).filter(({ page, match }) => {
    const [path, anchor] = match.split('#');
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken).toEqual([]);
});
