import { rename } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import { Redis } from 'ioredis';
import { DEFAULT_TUNING } from '../cache/index.js';
import type { Database } from '../db/database.js';
import { breakwater, type Contender, cacheAside } from './contenders.js';
import { Probe } from './probe.js';
import { SCENARIOS, type Scenario, SHOPS } from './scenarios.js';
import { Traffic } from './traffic.js';

const NODES = 2;

export interface Outcome {
  reads: number;
  queries: number;
  peakInFlight: number;
  stale: number;
  errors: number;
}

export interface Result {
  scenario: Scenario;
  plain: Outcome;
  breakwater: Outcome;
}

/** Stages each scenario for both contenders. It fills `embedded` and flushes the Redis, so both must be scratch. */
export async function* runDrill(embedded: Database, redisSocket: string): AsyncGenerator<Result> {
  const probe = new Probe(embedded);
  await probe.db.execute(
    sql`insert into shops (name) select 'Shop ' || n from generate_series(1, ${SHOPS}::int) n`,
  );
  const control = new Redis(redisSocket);

  const stage = async (scenario: Scenario, contender: Contender): Promise<Outcome> => {
    await control.flushall();
    const start = (): ReturnType<Contender> =>
      contender(probe, redisSocket, scenario.ttl ?? DEFAULT_TUNING.ttl);
    const nodes = await Promise.all(Array.from({ length: NODES }, start));
    const withoutRedis = async (work: () => Promise<void>): Promise<void> => {
      await rename(redisSocket, `${redisSocket}.away`);
      await control.client('KILL', 'TYPE', 'NORMAL');
      await work();
      await rename(`${redisSocket}.away`, redisSocket);
      for (let tries = 0; tries < 500 && !nodes.every((node) => node.redisIsUp()); tries++) await sleep(10);
    };

    try {
      await new Traffic(nodes).readAll(scenario.cached ?? [], 100);
      probe.reset();
      const traffic = new Traffic(nodes);
      await scenario.run({ traffic, probe, withoutRedis });
      const { reads, stale, errors } = traffic;
      return { reads, queries: probe.queries, peakInFlight: probe.peakInFlight, stale, errors };
    } finally {
      await Promise.all(nodes.map((node) => node.close()));
    }
  };

  try {
    for (const scenario of SCENARIOS) {
      yield {
        scenario,
        plain: await stage(scenario, cacheAside),
        breakwater: await stage(scenario, breakwater),
      };
    }
  } finally {
    control.disconnect();
  }
}
