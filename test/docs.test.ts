import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { addSampleShops } from '../src/catalog/samples.js';
import { withConnection } from '../src/db/database.js';
import { connectPostgres } from '../src/db/postgres.js';
import { testStack } from './support/fixtures.js';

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

test('every link leads to a file and a heading that exist', () => {
  const anchorsOf = (file) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title.toLowerCase().replaceAll(' ', '-'),
    );
  // One that is followed by a backtick is an example in code.
  const broken = found(/\]\((?!http)([^)]+)\)(?!`)/g).filter(({ page, match }) => {
    const [path, anchor] = match.split('#');
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken).toEqual([]);
});
