import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '../support/client.js';
import { startPostgres } from '../support/postgres.js';
import { seeded } from '../support/random.js';
import { startStack } from '../support/stack.js';
import { Checker } from './checker.js';
import { FAULTS } from './faults.js';
import { startFollower } from './follower.js';
import { startSubscribers } from './subscribers.js';
import { SHOPS, trafficOf } from './traffic.js';

const [READERS, WRITERS, SQL_WRITERS] = [24, 3, 3];
const EXPECTED_ERRORS = ['UNAVAILABLE', 'OVERLOADED', 'OUTCOME_UNKNOWN', 'CONFLICT'];
/** The deadline, the longest pause of a node, and a margin. */
const HANG_MS = 10_000;
const TIME_LIMIT_MS = 60 * 60_000;

/**
 * Reads, writes and faults on three nodes, until `reads` reads were answered and every fault has
 * struck, or something went wrong. The seed fixes the choices. Their timing is the machine's.
 */
export async function runChaos(
  scope,
  {
    seed,
    reads,
    cli = undefined,
    // A server that others use too, for a run that does not crash it.
    postgres: shared = undefined,
    setUp = [],
    subscribers: clients = 4,
    follows = false,
    // Without a pause the readers take both cores for as long as the faults last.
    readerPauseMs = 0,
    settleMs = HANG_MS,
    onFault = (_name, _result) => {},
    faults = Object.keys(FAULTS),
  },
) {
  const postgres = shared ?? (await startPostgres(scope));
  const stack = await startStack(scope, postgres.port, {
    shops: SHOPS,
    cli,
    env: { CACHE_TTL: '20s', CACHE_MEMORY: '1MB', RATE_LIMIT: 'off' },
  });
  for (const statement of setUp) await stack.sql.unsafe(statement);
  await stack.sql`insert into categories (name) values ('sorted'), ('renamed')`;
  await stack.sql`update shops set category_ids = '{1}' where id = 1`;
  await stack.sql`update shops set category_ids = '{2}' where id = 2`;
  await Promise.all(range(0, 3).map(() => stack.addNode()));

  const checker = new Checker();
  const result = {
    reads: 0,
    writes: 0,
    sqlWrites: 0,
    refused: 0,
    faults: 0,
    stale: checker.stale,
    failures: [],
  };
  const end = performance.now() + TIME_LIMIT_MS;
  const goesOn = () =>
    result.stale.length + result.failures.length === 0 &&
    (result.reads < reads || result.faults < faults.length) &&
    performance.now() < end;
  const random = seeded(seed);
  const traffic = trafficOf(random, checker, stack.sql);

  const subscribers = startSubscribers(scope, stack, checker, result.failures, clients);
  const follower = follows ? startFollower(stack, checker, result.failures) : undefined;

  async function send(operation, variables, node = random.pick(stack.nodes)) {
    const isWrite = operation.startsWith('mutation');
    const hang = setTimeout(() => result.failures.push(`No answer to ${operation}`), HANG_MS);
    const response = await (isWrite ? node.admin(operation) : node.query(operation, variables)).catch(
      (error) => ({
        error,
      }),
    );
    clearTimeout(hang);
    if (response.data && !response.json.errors) {
      result[isWrite ? 'writes' : 'reads']++;
      return response.data;
    }
    result.refused++;
    const isExpected = response.error
      ? node.killed
      : response.json.errors.every(({ extensions }) => EXPECTED_ERRORS.includes(extensions.code));
    if (!isExpected)
      result.failures.push(
        `${operation} gave ${response.error ?? response.text}\n${node.process.stderr.slice(-1000)}`,
      );
  }

  async function client(operations, pauseMs, sendIt = send) {
    while (goesOn()) {
      await random.pick(operations)(sendIt);
      if (pauseMs) await sleep(pauseMs);
    }
  }

  /** Readers that chose nodes at random would soon all be waiting for the one that is struck. */
  const sendAtHome = (reader) => (operation, variables) =>
    send(operation, variables, stack.nodes[reader % stack.nodes.length]);

  const counted = (write) => async () => {
    const committed = await write();
    result.sqlWrites += committed;
  };

  async function strike() {
    const { pick, below, next } = seeded(seed + 1);
    for (let round = []; faults.length > 0 && goesOn(); result.faults++) {
      if (round.length === 0) round = faults.map((name) => [next(), name]).sort();
      await sleep(300 + below(700));
      const [, fault] = round.pop();
      onFault(fault, result);
      await FAULTS[fault]({ stack, postgres, node: pick(stack.nodes), ms: 200 + below(1500) });
    }
  }

  await Promise.all([
    ...range(0, READERS).map((reader) => client(traffic.reads, readerPauseMs, sendAtHome(reader))),
    ...range(0, WRITERS).map(() => client(traffic.writes, 20)),
    ...range(0, SQL_WRITERS).map(() => client(traffic.sqlWrites.map(counted), 30)),
    client(traffic.longTransactions.map(counted), 1200),
    strike(),
  ]);
  const pushed = await subscribers.finish(settleMs);
  const caughtUp = await follower?.finish();
  return { ...result, compared: checker.compared, pushed, caughtUp };
}
