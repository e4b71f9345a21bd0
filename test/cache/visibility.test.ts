import { sql as fragment } from 'drizzle-orm';
import { integer, pgTable, text, timestamp } from 'drizzle-orm/pg-core';
import { expect, test } from 'vitest';
import { connectPostgres } from '../../src/cache/index.js';
import { newRole } from '../hosting/host.js';
import { fileStack, postgresPort, testScope } from '../support/fixtures.js';
import { install, openNode, startLogEarlier } from '../support/library.js';
import { connect, databaseUrl } from '../support/postgres.js';
import { DRIVERS } from './blog.js';

const stack = await fileStack({ shops: 0, template: 'template0' });
const { sql } = stack;
const urlOf = (role) => databaseUrl(postgresPort, stack.database, role);
const admin = connect(stack.scope, urlOf('postgres'));
let made = 0;

/** Note 1 is Ann's, and note 2 Bob's. Everyone is granted the table. */
async function newNotes(then = '', shape = '') {
  const name = `notes${made++}`;
  const table = pgTable(name, { id: integer('id').primaryKey(), owner: text('owner') });
  const run = (statements) => sql.unsafe(statements.replaceAll('#', name));
  await run(`create table # (id int primary key, owner text) ${shape};
    insert into # values (1, 'ann'), (2, 'bob'); grant select on # to public; ${then}`);
  await install(sql, table);
  return { name, table, run };
}
const ONLY_ANN = "alter table # enable row level security; create policy ann on # using (owner = 'ann')";

await newNotes();
await startLogEarlier(sql);
await sql.unsafe(
  'grant usage on schema breakwater to public; grant all on all tables in schema breakwater to public',
);
const [reader, bypasser] = [await newRole(), await newRole('login bypassrls')];
const [asOwner, asReader, asBypasser] = await Promise.all(
  ['app', reader, bypasser].map((role) => openNode(stack, { database: urlOf(role) })),
);
const open = (database) => openNode({ ...stack, scope: testScope() }, { database });
const orMessage = (read) => read.catch((error) => error.message);
const REFUSED = expect.stringMatching(/row security.*BYPASSRLS/);

/** Gives the function that reads the owner of note 2. */
function secondOn(cache, table) {
  const cached = cache.table(table);
  return () =>
    orMessage(
      cached
        .loader()
        .load(2)
        .then((row) => row?.owner ?? null),
    );
}

/** Gives the function that reads a statement's first column, through a query that Redis shares. */
function queryOn(cache, table, statement, options) {
  const query = cache.table(table, { bloom: false }).query({
    name: 'q',
    lane: 'lookup',
    async load(db) {
      const result = await db.execute(fragment.raw(statement));
      return [(result.rows ?? result).map((row) => Object.values(row)[0])];
    },
    ...options,
  });
  return () => orMessage(query.loader().load(''));
}

test.each([
  ['a table', ''],
  [
    'a partitioned table',
    'partition by hash (id); create table #_all partition of # for values with (modulus 1, remainder 0)',
  ],
])(
  '%s is refused to a role that its policies apply to, and shared by those that see it all',
  async (_, shape) => {
    const { table } = await newNotes(ONLY_ANN, shape);
    const [owner, restricted, bypassing] = [asOwner, asReader, asBypasser].map((cache) =>
      secondOn(cache, table),
    );
    expect([await restricted(), await owner(), await restricted()]).toEqual([REFUSED, 'bob', REFUSED]);
    const { queries } = asBypasser.stats;
    expect([await bypassing(), asBypasser.stats.queries]).toEqual(['bob', queries]);
  },
);

test('row security that comes, is forced and goes while nodes run', async () => {
  const { table, run } = await newNotes();
  const reads = [asOwner, asReader].map((cache) => secondOn(cache, table));
  const after = async (statements) => {
    await run(statements);
    await asBypasser.settle();
    return Promise.all(reads.map((read) => read()));
  };
  expect(await after('select 1')).toEqual(['bob', 'bob']);
  expect(await after(ONLY_ANN)).toEqual(['bob', REFUSED]);
  expect(await after('alter table # force row level security')).toEqual([REFUSED, REFUSED]);
  expect(await after('alter table # disable row level security')).toEqual(['bob', 'bob']);
});

test('a role that loses BYPASSRLS, or the membership that let it read, is refused', async () => {
  const [role, group] = [await newRole('login bypassrls'), await newRole()];
  const secured = await newNotes(ONLY_ANN);
  const granted = await newNotes(`revoke all on # from public; grant select on # to ${group}`);
  await admin.unsafe(`grant ${group} to ${role}`);
  const cache = await open(urlOf(role));
  const reads = [secured, granted].map(({ table }) => secondOn(cache, table));
  const both = () => Promise.all(reads.map((read) => read()));
  expect(await both()).toEqual(['bob', 'bob']);
  await admin.unsafe(`alter role ${role} nobypassrls; revoke ${group} from ${role}`);
  await asOwner.settle();
  expect(await both()).toEqual([REFUSED, expect.stringContaining('may not read the column "id"')]);
});

test('a column that a role may not select does not reach it through Redis', async () => {
  const { name, table } = await newNotes('revoke all on # from public; grant select (id) on # to public');
  expect(await secondOn(asOwner, table)()).toBe('bob');
  expect(await secondOn(asReader, table)()).toContain('may not read the column "owner"');
  const ids = (await open(urlOf(reader))).table(pgTable(name, { id: integer('id').primaryKey() }));
  expect(await ids.loader().load(2)).toEqual({ id: 2 });
});

test('the role that counts is the one that reads: not the login, and not that of the connection that follows', async () => {
  const { table } = await newNotes(ONLY_ANN);
  await admin.unsafe(`grant ${reader} to app`);
  const db = DRIVERS['node-postgres'](testScope(), stack.url);
  db.$client.on('connect', (client) => client.query(`set role ${reader}`));
  for (const database of [db, connectPostgres(urlOf(reader), { directUrl: stack.url })])
    expect(await secondOn(await open(database), table)()).toEqual(REFUSED);
});

test('a query is shared only by nodes of one role', async () => {
  const { name, table } = await newNotes(
    'create view #_mine as select current_user::text from # where id = 1; grant select on #_mine to public',
  );
  const again = await open(stack.url);
  const answers = [];
  for (const cache of [asOwner, asReader, again])
    answers.push(await queryOn(cache, table, `select * from ${name}_mine`)());
  expect([answers, again.stats.reads.redis]).toEqual([[['app'], [reader], ['app']], 1]);
});

const withOptions = (tenant) => `${stack.url}?options=-c%20app.tenant%3D${tenant}`;
test.each([
  ['a URL', (tenant) => `${stack.url}?app.tenant=${tenant}`],
  ['postgres.js', (tenant) => DRIVERS['postgres.js'](testScope(), withOptions(tenant))],
  ['node-postgres', (tenant) => DRIVERS['node-postgres'](testScope(), withOptions(tenant))],
  [
    'a handler of new connections',
    (tenant) => {
      const db = DRIVERS['node-postgres'](testScope(), stack.url);
      db.$client.on('connect', (client) =>
        client.query("select set_config('app.tenant', $1, false)", [tenant]),
      );
      return db;
    },
  ],
  [
    "the role's defaults",
    async (tenant) => {
      await admin.unsafe(`alter role app in database ${stack.database} set app.tenant = '${tenant}'`);
      return stack.url;
    },
  ],
])('a query is shared only by nodes with one value of a custom setting, from %s', async (_, databaseOf) => {
  const { name, table } = await newNotes(`create function #_mine() returns setof int language plpgsql stable
    as $$ begin return query select id from # where owner = current_setting('app.tenant'); end $$`);
  const answers = [];
  for (const tenant of ['ann', 'bob', 'ann']) {
    const cache = await open(await databaseOf(tenant));
    answers.push([
      await queryOn(cache, table, `select ${name}_mine()`, { checkReads: false })(),
      cache.stats.reads.redis,
    ]);
  }
  expect(answers).toEqual([
    [[1], 0],
    [[2], 0],
    [[1], 1],
  ]);
});

test('a query is not shared across search paths, nor a row across time zones', async () => {
  const { table } = await newNotes(`alter table # add at timestamptz default '2020-01-01Z';
    create schema ann create view mine as select id from public.# where owner = 'ann';
    create schema bob create view mine as select id from public.# where owner = 'bob'`);
  const timed = pgTable(`notes${made - 1}`, {
    id: integer('id').primaryKey(),
    at: timestamp('at', { mode: 'string', withTimezone: true }),
  });
  const openWith = (setting) =>
    open(DRIVERS['node-postgres'](testScope(), stack.url, { options: `-c ${setting}` }));
  const answers = [];
  for (const schema of ['ann', 'bob']) {
    const cache = await open(connectPostgres(stack.url, { searchPath: `${schema}, public` }));
    answers.push(await queryOn(cache, table, 'select id from mine')());
  }
  for (const zone of ['UTC', 'Asia/Tokyo'])
    answers.push((await (await openWith(`timezone=${zone}`)).table(timed).loader().load(1)).at);
  expect(answers).toEqual([[1], [2], '2020-01-01 00:00:00+00', '2020-01-01 09:00:00+09']);
});

test.each([
  [
    'a view',
    `create view #_all as select id from #; alter view #_all owner to ${reader}`,
    'select id from #_all',
  ],
  [
    'a function',
    `create function #_count() returns bigint stable security definer return (select count(*) from #);
     alter function #_count owner to ${reader}`,
    'select #_count()',
  ],
])(
  'a query is refused once policies apply to the owner of %s that it reads',
  async (_, create, statement) => {
    const { name, table, run } = await newNotes();
    await admin.unsafe(create.replaceAll('#', name));
    const read = queryOn(asOwner, table, statement.replaceAll('#', name));
    expect(await read()).toEqual(expect.any(Array));
    await run(ONLY_ANN);
    await asOwner.settle();
    expect(await read()).toContain(`reads ${name} as ${reader}, to which its row security may apply`);
  },
);

test('a query that takes on another role may not read a table with policies', async () => {
  const { table } = await newNotes(ONLY_ANN);
  await admin.unsafe(`grant ${reader} to app`);
  const cached = asOwner.table(table);
  const countAs = (role) =>
    cached
      .query({
        name: `as_${role}`,
        load: (db) =>
          db.transaction(async (tx) => {
            if (role) await tx.execute(fragment.raw(`/* first */ set local role ${role}`));
            return [await tx.$count(table)];
          }),
      })
      .loader()
      .load('');
  expect([await countAs(''), await orMessage(countAs(reader))]).toEqual([2, REFUSED]);
});
