import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { fileStack } from '../support/fixtures.js';
import { freePort, launch, run, scratchFolder } from '../support/processes.js';
import { ROOT } from '../support/stack.js';

const { scope, sql, url, redis } = await fileStack({ shops: 0, template: 'template0' });
const env = { ...process.env, DATABASE_URL: url, REDIS_URL: redis.url };
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const manifest = readJson(ROOT, 'packages/cache/package.json');
/** The example as it is, and with only the library and the oldest Drizzle that it allows. */
const [blog, oldest] = [scratchFolder(scope), scratchFolder(scope)];

async function must(cwd, command, ...args) {
  const result = await run(command, args, { cwd, env });
  expect(result.code, result.stdout + result.stderr).toBe(0);
  return result.stdout;
}
const bin = (name, ...args) => must(blog, join(blog, 'node_modules/.bin', name), ...args);
const generate = () => bin('breakwater-cache', 'generate', 'src/tables.ts');

beforeAll(async () => {
  const packed = await must(
    ROOT,
    'npm',
    'pack',
    './packages/cache',
    '--ignore-scripts',
    '--silent',
    '--pack-destination',
    oldest,
  );
  const add = (cwd, ...names) =>
    must(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', join(oldest, packed.trim()), ...names);
  cpSync(join(ROOT, 'examples/blog'), blog, { recursive: true });
  writeFileSync(join(oldest, 'package.json'), '{}');
  const [lowest] = /[\d.]+/.exec(manifest.peerDependencies['drizzle-orm']);
  await Promise.all([add(blog), add(oldest, `drizzle-orm@${lowest}`)]);
  await bin('drizzle-kit', 'generate');
  await generate();
  await bin('drizzle-kit', 'migrate');
}, 240_000);

test("it installs at most 30 packages, in the project's versions, and has no code of the server", () => {
  const installed = Object.keys(readJson(oldest, 'package-lock.json').packages).filter(Boolean);
  expect(installed.length).toBeLessThanOrEqual(30);
  expect(readJson(ROOT, 'package.json')).toMatchObject({
    version: manifest.version,
    dependencies: manifest.dependencies,
  });
  const files = readdirSync(join(oldest, 'node_modules/breakwater-cache'), { recursive: true });
  expect(
    [...installed, ...files].filter((name) => /@apollo|graphql|pglite|catalog|transfer|xlsx/.test(name)),
  ).toEqual([]);
});

test('the blog type-checks, and so does CommonJS, with the types of its tables', async () => {
  writeFileSync(
    join(blog, 'src/common.cts'),
    `import { openCache } from 'breakwater-cache';
    import { drizzle } from 'drizzle-orm/node-postgres';
    import { integer, pgTable, timestamp } from 'drizzle-orm/pg-core';
    const t = pgTable('t', { id: integer().primaryKey(), at: timestamp().notNull() });
    const tables = { t: { table: t, unique: { one: t.id }, lists: { many: [t.id] } } };
    export async function use(): Promise<(Date | undefined)[]> {
      const cached = (await openCache({ database: drizzle('', { schema: { t } }) })).tables(tables).t;
      const query = cached.query({ name: 'q', load: (db, _: bigint[]) => db.query.t.findMany() });
      // @ts-expect-error
      cached.loader('other');
      // @ts-expect-error
      query.loader().load('1');
      // @ts-expect-error
      (await cached.loader('one').load(1)).at;
      return [(await cached.loader('many').load(1))[0]?.at, (await query.loader().load(1n)).at];
    }`,
  );
  await bin('tsc');
});

const PAGE = `{
  headlines { title byline }
  ${[1, 2].map((id) => `user${id}: user(id: ${id}) { displayName posts { slug title } }`).join('\n')}
  ${['a', 'b', 'c'].map((slug) => `${slug}: post(slug: "${slug}") { title author { displayName } tags { label } hasTag(id: 1) }`).join('\n')}
}`;

async function pageInPostgres() {
  const [users, posts, links] = await Promise.all([
    sql`select id, display_name as "displayName" from users`,
    sql`select * from posts order by id desc`,
    sql`select * from post_tags join tags on id = tag_id order by id`,
  ]);
  const nameOf = (id) => users.find((user) => user.id === id)?.displayName;
  const user = (id) => {
    const own = posts.filter((post) => post.author_id === id).map(({ slug, title }) => ({ slug, title }));
    return nameOf(id) ? { displayName: nameOf(id), posts: own } : null;
  };
  const post = (slug) => {
    const row = posts.find((each) => each.slug === slug);
    if (!row) return null;
    const tags = links.filter((link) => link.post_id === row.id);
    const author = { displayName: nameOf(row.author_id) };
    return {
      title: row.title,
      author,
      tags: tags.map(({ label }) => ({ label })),
      hasTag: tags.some(({ id }) => id === 1),
    };
  };
  const headlines = posts.map(({ title, author_id }) => ({ title, byline: nameOf(author_id) }));
  return { headlines, user1: user(1), user2: user(2), a: post('a'), b: post('b'), c: post('c') };
}

test('two processes of the blog, one on each driver, give no stale read under writes to every table', async () => {
  const start = async (DRIVER) => {
    const server = launch(scope, process.execPath, ['--import', 'tsx', 'src/server.ts'], {
      cwd: blog,
      env: { ...env, DRIVER, PORT: await freePort() },
    });
    const [address] = await server.printed(/http:\S+/);
    const headers = { 'content-type': 'application/json' };
    const ask = async (query) =>
      (await fetch(address, { method: 'POST', headers, body: JSON.stringify({ query }) })).json();
    return { ask, stop: server.stop };
  };
  const servers = await Promise.all([start('node-postgres'), start('postgres.js')]);
  const id = fc.integer({ min: 1, max: 2 });
  const mutation = fc.oneof(
    { weight: 3, arbitrary: id.map((user) => `saveUser(id: ${user}, displayName: "#")`) },
    { weight: 2, arbitrary: id.map((tag) => `saveTag(id: ${tag}, label: "#")`) },
    {
      weight: 6,
      arbitrary: fc
        .tuple(fc.constantFrom('a', 'b', 'c'), id, fc.subarray([1, 2]))
        .map(
          ([slug, author, tags]) =>
            `savePost(slug: "${slug}", title: "#", authorId: ${author}, tagIds: [${tags}])`,
        ),
    },
    id.map((user) => `deleteUser(id: ${user})`),
  );

  // These reads race each write, and would leave old rows in a cache that only deletes keys.
  let isOver = false;
  const racing = servers.map(async ({ ask }) => {
    while (!isOver) await ask(PAGE);
  });
  const written = new Set();
  try {
    for (const [step, [server, text]] of fc
      .sample(fc.tuple(fc.nat(1), mutation), { seed: 1, numRuns: 50 })
      .entries()) {
      const { errors } = await servers[server].ask(`mutation { ${text.replace('#', `Step ${step}`)} }`);
      if (!errors) written.add(/\w+/.exec(text)[0]);
      const answers = await Promise.all(servers.map(({ ask }) => ask(PAGE)));
      expect(answers).toEqual(Array(2).fill({ data: await pageInPostgres() }));
    }
  } finally {
    isOver = true;
    await Promise.all(racing);
    await Promise.all(servers.map(({ stop }) => stop()));
  }
  expect(written.size).toBe(4);
  for (const source of ['users', 'users.sql.*', 'posts.sql.*', 'posts+users.sql.*', 'post_tags+tags.sql.*'])
    expect(await redis.client.keys(`*:cache:${source}:*`), source).not.toEqual([]);
});

test('it loads with require, and works with the oldest Drizzle on both drivers', async () => {
  await must(
    oldest,
    'npm',
    'install',
    '--prefer-offline',
    '--no-audit',
    `pg@${manifest.peerDependencies.pg.slice(1)}`,
    'postgres@3.4.5',
  );
  writeFileSync(
    join(oldest, 'main.cjs'),
    `const { install, openCache, uninstall } = require('breakwater-cache');
    const { integer, pgTable, primaryKey, text } = require('drizzle-orm/pg-core');
    const notes = pgTable('notes', { userId: integer(), tag: text() }, (t) => [primaryKey({ columns: [t.userId, t.tag] })]);
    const tables = { notes: { table: notes, lists: { byUser: notes.userId } } };
    (async () => {
      for (const driver of ['node-postgres', 'postgres-js']) {
        const db = require('drizzle-orm/' + driver).drizzle(process.env.DATABASE_URL, { schema: { notes }, casing: 'snake_case' });
        await install(db, tables);
        const cache = await openCache({ database: db });
        const cached = cache.tables(tables).notes;
        const all = cached.query({ name: 'all', load: async (db) => [await db.transaction((tx) => tx.query.notes.findMany())] });
        const other = cached.query({ name: 'other', load: (db) => db.execute('select from users') });
        const wrapped = cache.wrap(db, tables, { settings: { 'app.tenant': 1 } });
        const read = () => Promise.all([
          cached.loader().load({ userId: 1, tag: 'x' }), cached.loader('byUser').load(1), all.loader().load(''),
          wrapped.select().from(notes).limit(5), wrapped.query.notes.findMany({ where: (t, { eq }) => eq(t.userId, 1) }), wrapped.$count(notes),
        ]);
        const before = await read();
        await wrapped.transaction((tx) => tx.insert(notes).values({ userId: 1, tag: 'x' }));
        console.log(JSON.stringify([before, await read(), cache.stats.reads.postgres >= 10, await other.loader().load('').catch((error) => error.message)]));
        await cache.write((db) => db.transaction((tx) => tx.delete(notes)));
        await cache.close();
        await uninstall(db, tables);
        await db.$client.end();
      }
    })();`,
  );
  await sql`create table notes (user_id int, tag text, primary key (user_id, tag))`;
  const note = { userId: 1, tag: 'x' };
  const expected = [
    [null, [], [], [], [], 0],
    [note, [note], [note], [note], [note], 1],
    true,
    expect.stringContaining('reads the table users'),
  ];
  const printed = await must(oldest, process.execPath, 'main.cjs');
  expect(printed.match(/^\[.*/gm).map((line) => JSON.parse(line))).toEqual([expected, expected]);
});

test('the command writes a migration only for what has changed, and one that removes it all', async () => {
  const recorders = async () =>
    (
      await sql`select proname from pg_proc where starts_with(proname, 'record_') and oid >= 16384 order by 1`
    ).map(({ proname }) => proname.slice(7, -13));
  expect(await generate()).toContain('up to date');
  const file = join(blog, 'src/tables.ts');
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace('  tags,\n', '').replace('byPost:', 'byTag: postTags.tagId, byPost:'),
  );
  const [written] = /drizzle\/\S+\.sql/.exec(await generate());
  expect(
    readFileSync(join(blog, written), 'utf8').match(
      /(?<=^-- breakwater-cache.*"name":")\w+|^-- breakwater-cache: \{"f/gm,
    ),
  ).toEqual(['tags', 'post_tags']);
  await bin('drizzle-kit', 'migrate');
  expect(await recorders()).toEqual(['post_tags', 'posts', 'users']);

  await bin('breakwater-cache', 'remove');
  await bin('drizzle-kit', 'migrate');
  expect([await recorders(), await sql`select from pg_namespace where nspname = 'breakwater'`]).toEqual([
    [],
    [],
  ]);
  const wrong = await run(join(blog, 'node_modules/.bin/breakwater-cache'), ['generate', 'src/schema.ts'], {
    cwd: blog,
  });
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining('must export "tables"') });
});
