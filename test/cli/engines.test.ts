import { readFileSync } from 'node:fs';
import semver from 'semver';
import { expect, test } from 'vitest';

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const { packages } = read('package-lock.json');

/** Where `require` can load an ES module without a flag. */
const REQUIRES_MODULES = '^20.19.0 || >=22.12.0';

/** Of these packages, and of all that they need. */
function withDependencies(dependencies, found = new Set()) {
  for (const name of Object.keys(dependencies ?? {})) {
    const locked = packages[`node_modules/${name}`];
    if (locked && !found.has(name)) withDependencies(locked.dependencies, found.add(name));
  }
  return found;
}

test.each(['package.json', 'packages/cache/package.json'])(
  '%s admits only versions of Node on which require works, and which its dependencies admit',
  (file) => {
    const { engines, dependencies } = read(file);
    const needs = [...withDependencies(dependencies)].map((name) => [
      name,
      packages[`node_modules/${name}`].engines?.node ?? '*',
    ]);
    expect(needs.length).toBeGreaterThan(10);
    expect(
      [['require', REQUIRES_MODULES], ...needs].filter(([, range]) => !semver.subset(engines.node, range)),
    ).toEqual([]);
  },
);
