import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';

const LAYERS = ['cli', 'drill', 'http', 'graphql', 'transfer', 'catalog', 'cache', 'redis', 'db', 'base'];

const imports = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) =>
    [...readFileSync(join('src', file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(
      ([, path]) => ({
        from: file,
        to: relative('.', join(dirname(file), path)),
      }),
    ),
  );
const depthOf = (file) => LAYERS.indexOf(file.split('/')[0]);

test('imports point down the layers only', () => {
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(({ from, to }) => depthOf(from) < 0 || depthOf(to) < depthOf(from))).toEqual([]);
});

test("the rest of the product uses the cache's public API and nothing private", () => {
  expect(
    imports.filter(
      ({ from, to }) => !from.startsWith('cache/') && to.startsWith('cache/') && to !== 'cache/index.js',
    ),
  ).toEqual([]);
});
