import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const LAYERS = [
  'cli',
  'drill',
  'http',
  'live',
  'graphql',
  'transfer',
  'geocoding',
  'search',
  'catalog',
  'places',
  'cache',
  'redis',
  'db',
  'base',
];

const sourcesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => join(folder, file));

const moduleOf = (path) => path.replace(/\.[jt]sx?$/, '');

/** Imports of types count too. */
const importsIn = (folder) =>
  sourcesIn(folder).flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:from |import[( ])'(\.[^']+)'/g)].map(([, path]) => ({
      from: moduleOf(file),
      to: moduleOf(join(dirname(file), path)),
    })),
  );

const imports = importsIn('src');
const depthOf = (file) => LAYERS.indexOf(file.split('/')[1]);

test('imports point down the layers only', () => {
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(({ from, to }) => depthOf(from) < 0 || depthOf(to) < depthOf(from))).toEqual([]);
});

test("the rest of the product uses the cache's public API and nothing private", () => {
  const isInCache = (file) => file.startsWith('src/cache/');
  expect(
    imports.filter(({ from, to }) => !isInCache(from) && isInCache(to) && to !== 'src/cache/index'),
  ).toEqual([]);
});

function cyclesIn(edges) {
  const [cycles, visited] = [[], new Set()];
  const visit = (file, path) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(' > '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const { from, to } of edges) if (from === file) visit(to, [...path, file]);
  };
  for (const { from } of edges) visit(from, []);
  return [...new Set(cycles)];
}

test('no file imports itself, by way of however many others', () => {
  const ofPages = importsIn('pages');
  expect(ofPages.length).toBeGreaterThan(50);
  expect(cyclesIn(['ab', 'bc', 'cb', 'ac'].map(([from, to]) => ({ from, to })))).toEqual(['b > c > b']);
  expect(cyclesIn([...imports, ...ofPages])).toEqual([]);
});
