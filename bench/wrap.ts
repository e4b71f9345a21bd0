import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Cache } from 'drizzle-orm/cache/core';
import { drizzle } from 'drizzle-orm/node-postgres';
import { Redis } from 'ioredis';
import pg from 'pg';
import { install, openCache } from '../dist/cache/index.js';
import { range } from '../test/support/client.js';
import { seeded } from '../test/support/random.js';
import { startStack } from '../test/support/stack.js';
import { cpuOf, figure, median, printTable, sum } from './lib/measure.js';
import { CREATION, editTask, PROJECTS, READS, schema, TASKS, tables, USERS, WRITES } from './lib/tracker.js';

const [NODES, CALLERS, ROUNDS] = [2, 16, 3];

/** Drizzle's `cache` option as its Upstash adapter does it, but over a socket: a hash for each set of tables. */
class RedisCache extends Cache {
  constructor(readonly redis) {
    super();
    redis.defineCommand('dropTables', {
      lua: "for _, hash in ipairs(redis.call('sunion', unpack(KEYS))) do redis.call('unlink', hash) end",
    });
  }
  strategy = () => 'all';
  async get(key, used) {
    const text = await this.redis.hget(`of:${used.sort()}`, key);
    return text === null ? undefined : JSON.parse(text);
  }
  async put(key, { rows }, used) {
    const hash = `of:${used.sort()}`;
    await Promise.all([
      this.redis.hset(hash, key, JSON.stringify({ rows })),
      ...used.map((table) => this.redis.sadd(table, hash)),
    ]);
  }
  async onMutate({ tables: changed }) {
    await this.redis.dropTables(changed.length, ...changed);
  }
}

function open(scope, { url }, cache) {
  const pool = new pg.Pool({ connectionString: url, max: 8 });
  scope.defer(() => pool.end());
  return drizzle(pool, { schema, casing: 'snake_case', cache });
}

/** Each opens one node. Only the last has triggers in its database. */
const SIDES = {
  'Plain Drizzle': open,
  "Drizzle's cache on Redis"(scope, stack) {
    const redis = new Redis(stack.redis.url, { enableAutoPipelining: true });
    scope.defer(() => redis.disconnect());
    return open(scope, stack, new RedisCache(redis));
  },
  async 'cache.wrap'(scope, stack) {
    const db = open(scope, stack);
    await install(db, tables);
    const cache = await openCache({ database: db, redisUrl: stack.redis.url });
    scope.defer(() => cache.close());
    return Object.assign(cache.wrap(db, tables), { stats: cache.stats });
  },
};

/** A wrapped instance against the plain one and Drizzle's own cache, under a mix of reads with 1% writes. */
export default async function benchWrap(scope, postgres, [operations = 20_000]) {
  const sides = [];
  for (const [name, openNode] of Object.entries(SIDES)) {
    const stack = await startStack(scope, postgres.port, { shops: 0, template: 'template0' });
    await stack.sql.unsafe(CREATION);
    const nodes = [];
    for (const _ of range(0, NODES)) nodes.push(await openNode(scope, stack));
    const pids = [
      Number.parseInt(readFileSync(`${postgres.data}/postmaster.pid`, 'utf8'), 10),
      Number(/process_id:(\d+)/.exec(await stack.redis.client.info('server'))[1]),
    ];
    sides.push({
      name,
      nodes,
      sql: stack.sql,
      pids,
      random: seeded(1),
      versions: new Map(),
      reads: 0,
      stale: 0,
      rounds: [],
    });
  }
  const shares = Object.values(READS).flatMap(([share, read]) => Array(share).fill(read));
  const mix = (side, writes) => async (db) => {
    const { chance, pick } = side.random;
    const keys = keysFrom(side.random);
    await (chance(writes) ? write(side, pick(WRITES)(db, keys)) : read(side, keys, pick(shares)(db, keys)));
  };

  // Plain Drizzle and its cache are as warm as they get after a few thousand.
  for (const side of sides)
    await costOf(side, side.name === 'cache.wrap' ? 10 * operations : operations / 2, mix(side, 0.01));
  const loads = () => sum(sides.at(-1).nodes.map(({ stats }) => stats.reads.postgres));
  const loadsBefore = loads();
  for (const _ of range(0, ROUNDS))
    for (const side of sides) side.rounds.push(await costOf(side, Number(operations), mix(side, 0.01)));
  console.log(
    `cache.wrap loaded ${figure((100 * (loads() - loadsBefore)) / (ROUNDS * operations), 1)}% of its reads from Postgres`,
  );
  const middle = ({ rounds }) =>
    rounds.find(({ total }) => total === median(rounds.map((each) => each.total)));
  const rows = [
    [
      'The mix: µs of CPU for an operation',
      (side) =>
        `${figure(middle(side).total)}, ${figure(middle(side).total / middle(sides.at(-1)).total, 1)}×`,
    ],
    [
      'Lowest and highest round',
      ({ rounds }) =>
        [Math.min, Math.max].map((of) => figure(of(...rounds.map(({ total }) => total)))).join('–'),
    ],
    [
      'Application + Postgres + Redis',
      (side) =>
        middle(side)
          .parts.map((part) => figure(part))
          .join(' + '),
    ],
    ['Stale reads in the mix', ({ stale, reads }) => `${figure(stale)} of ${figure(reads)}`],
  ].map(([title, cell]) => [title, ...sides.map(cell)]);

  async function addRow(title, measure) {
    const cells = [];
    for (const side of sides) cells.push(await measure(side));
    rows.push([title, ...cells]);
  }
  const one = { task: 1, project: 2, user: 1 };
  for (const [title, [, query]] of Object.entries(READS))
    await addRow(`${title}, repeated: µs`, async (side) =>
      figure((await costOf(side, operations / 5, (db) => query(db, one))).total),
    );
  await addRow('A write: µs', async (side) =>
    figure(
      (await costOf(side, operations / 40, (db) => editTask(db, 1 + side.random.below(TASKS)), 1)).total,
    ),
  );
  for (const [count, times] of [
    [1, 1000],
    [1000, 30],
  ]) {
    await addRow(`Plain SQL that updates ${figure(count)}: µs in Postgres`, async (side) => {
      const update = () => side.sql`update tasks set title = md5(title) where id between 1 and ${count}`;
      return figure((await costOf(side, times, update, 1)).parts[1]);
    });
  }
  await addRow('Stale reads of one task under writes', async (side) => {
    Object.assign(side, { reads: 0, stale: 0 });
    await costOf(side, operations / 4, (db) =>
      side.random.chance(0.05)
        ? write(side, editTask(db, 1))
        : read(side, one, READS['A task by key'][1](db, one)),
    );
    return `${figure(side.stale)} of ${figure(side.reads)}`;
  });
  printTable(['', ...sides.map(({ name }) => name)], rows);
  assert.equal(sides.at(-1).stale, 0);
}

/** By Zipf's law, for writes too: the tenth most used task is used a tenth as often as the first. */
function keysFrom({ next }) {
  const rank = (count) => Math.floor((count + 1) ** next());
  const task = rank(TASKS);
  return { task, project: 1 + (task % PROJECTS), user: rank(USERS) };
}

async function write({ versions }, statement) {
  const result = await statement;
  const { id, version } = result[0] ?? {};
  if (version > (versions.get(id) ?? 0)) versions.set(id, version);
}

/** A read is stale if it shows its task in an older version than one whose write had answered before the read began. */
async function read(side, { task }, statement) {
  const answered = side.versions.get(task) ?? 0;
  const rows = [await statement].flat();
  side.reads++;
  if (rows.some((row) => row.id === task && row.version < answered)) side.stale++;
}

/** The CPU of the application, Postgres and Redis for each of `count` operations, which callers spread over the nodes. */
async function costOf({ nodes, pids }, count, operate, callers = CALLERS) {
  const cpu = () => [sum(Object.values(process.cpuUsage())), ...pids.map(cpuOf)];
  const before = cpu();
  let left = count;
  await Promise.all(
    range(0, callers).map(async (caller) => {
      while (left-- > 0) {
        await operate(nodes[caller % NODES]);
        // As between a server's requests, timers and sockets get their turns.
        await nextTurn();
      }
    }),
  );
  const parts = cpu().map((after, index) => (after - before[index]) / count);
  return { parts, total: sum(parts) };
}
