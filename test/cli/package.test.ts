import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tour } from '../pages/tour.js';
import { launchBrowser } from '../support/browser.js';
import { fileScope } from '../support/fixtures.js';
import { run, scratchFolder } from '../support/processes.js';
import { ROOT, serve } from '../support/stack.js';

const scope = fileScope();
const cwd = scratchFolder(scope);
writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
// It spares npm choosing versions again. What the package does not depend on is still left out.
copyFileSync(join(ROOT, 'package-lock.json'), join(cwd, 'package-lock.json'));

test('the tarball installs outside the checkout and serves the API and both pages under plain node', {
  timeout: 240_000,
}, async () => {
  const packed = await run('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', cwd], {
    cwd: ROOT,
  });
  const installed = await run(
    'npm',
    ['install', '--prefer-offline', '--no-audit', `./${packed.stdout.trim()}`],
    { cwd },
  );
  expect(installed).toMatchObject({ code: 0 });

  const node = await serve(
    scope,
    { DATA_DIR: join(cwd, 'data'), PORT: '0' },
    join(cwd, 'node_modules/.bin/breakwater'),
  );
  expect(await node.name(1)).toBe('Anchor Café');
  await tour(await launchBrowser(scope), node.url, readFileSync(join(cwd, 'data/admin-token'), 'utf8'));
});

test('importing breakwater/cache loads neither Apollo, GraphQL nor PGlite', async () => {
  const hook =
    'export const resolve = (name, context, next) => /apollo|graphql|pglite/.test(name) ? Promise.reject(new Error(name)) : next(name, context)';
  const importing = (name) => {
    const script = `(await import('node:module')).register('data:text/javascript,' + encodeURIComponent(${JSON.stringify(hook)})); await import('${name}')`;
    return run(process.execPath, ['--input-type=module', '-e', script], { cwd });
  };
  expect(await importing('breakwater/cache')).toMatchObject({ code: 0 });
  expect(await importing('@apollo/server')).toMatchObject({ code: 1 });
});

test('breakwater/cache loads with require, and exports only what its pages show', async () => {
  const { stdout } = await run(process.execPath, ['-p', "Object.keys(require('breakwater/cache')).join()"], {
    cwd,
  });
  const pages = ['guide', 'reference']
    .map((name) => readFileSync(join(ROOT, `docs/library/${name}.md`), 'utf8'))
    .join();
  expect(stdout).toContain('openCache');
  expect(stdout.match(/\w+/g).filter((name) => !pages.includes(`\`${name}`))).toEqual([]);
});

test("the package's types check a user's code", async () => {
  writeFileSync(
    join(cwd, 'user.ts'),
    `import { openCache } from 'breakwater/cache';
    import { integer, pgTable } from 'drizzle-orm/pg-core';
    const table = (await openCache({ database: '' })).table(pgTable('t', { id: integer('id').primaryKey() }));
    export const right: number | undefined = (await table.loader().load(1))?.id;
    export const wrong: string | undefined = (await table.loader().load(1))?.id;`,
  );
  const { stdout } = await run(
    join(ROOT, 'node_modules/.bin/tsc'),
    ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', 'user.ts'],
    { cwd },
  );
  expect(stdout.match(/^\S+: error/gm)).toEqual(['user.ts(5,18): error']);
});
