import { setTimeout as sleep } from 'node:timers/promises';
import type { Probe } from './probe.js';
import type { Traffic } from './traffic.js';

export const SHOPS = 5000;
const SHORT_TTL_MS = 2000;

export interface Stage {
  traffic: Traffic;
  probe: Probe;
  /** No node can reach Redis during `work`. Redis keeps its data. */
  withoutRedis(work: () => Promise<void>): Promise<void>;
}

export interface Scenario {
  title: string;
  story: string;
  ttl?: number;
  /** Shops that are read before the counting starts. */
  cached?: number[];
  run(stage: Stage): Promise<void>;
}

const ids = (first: number, count: number): number[] =>
  Array.from({ length: count }, (_, index) => first + index);
const repeated = (list: number[], times: number): number[] =>
  Array.from({ length: times }, () => list).flat();

export const SCENARIOS: Scenario[] = [
  {
    title: 'Penetration',
    story: '5,000 ids that do not exist, from 50 clients',
    run: ({ traffic }) => traffic.readAll(ids(SHOPS + 1, 5000), 50),
  },
  {
    title: 'Hot-key stampede',
    story: '1,000 clients want one shop that is not cached',
    run: ({ traffic }) => traffic.readAll(repeated([1], 1000), 1000),
  },
  {
    title: 'Mass expiry',
    story: '1,000 shops that were cached together have expired when 500 clients come',
    ttl: SHORT_TTL_MS,
    cached: ids(1, 1000),
    async run({ traffic }) {
      await sleep(SHORT_TTL_MS * 1.2);
      await traffic.readAll(ids(1, 1000), 500);
    },
  },
  {
    title: 'Redis outage',
    story: '20 of 200 cached shops change while Redis is out of reach, and then it is back',
    cached: ids(1, 200),
    async run({ traffic, withoutRedis }) {
      await withoutRedis(async () => {
        await Promise.all(ids(1, 20).map((id) => traffic.write(id)));
        await traffic.readAll(repeated(ids(1, 200), 10), 100);
      });
      await traffic.readAll(repeated(ids(1, 200), 5), 100);
    },
  },
  {
    title: 'Slow-fill race',
    story: '10 times, a write overtakes a read that is on its way back from Postgres',
    async run({ traffic, probe }) {
      for (const id of ids(1, 10)) {
        probe.beforeReply = () => {
          probe.beforeReply = undefined;
          return traffic.write(id);
        };
        await traffic.read(id);
        await traffic.readAll(repeated([id], 9), 1);
      }
    },
  },
];
