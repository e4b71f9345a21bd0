import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { crc32 } from 'node:zlib';
import {
  type CircuitBreakerPolicy,
  CircuitState,
  ConsecutiveBreaker,
  circuitBreaker,
  handleWhen,
  isBrokenCircuitError,
} from 'cockatiel';
import Redlock, { ExecutionError, ResourceLockedError } from 'redlock';
import type { Logger } from '../base/log.js';
import { repeat, within } from '../base/time.js';
import { createRedisClient, gatherWrites, type RedisClient } from './client.js';
import { Health } from './health.js';

const TIMEOUT_MS = 250;
const FAILURES_TO_OPEN = 5;
const HALF_OPEN_AFTER_MS = 1000;
const PROBE_TICK_MS = 1000;
const PROBE_LOCK_TTL_MS = 1000;

/** One tag in each sixteenth of Redis Cluster's slots, so that keys reach every shard. */
const HASH_TAGS = '18 3 1a j 19 2 1d k 6n 1 1c h 6o 0 1b i'.split(' ');

/** Redlock's own make two calls for each key. Lua can unpack some 8,000 keys, which is more than a batch has. */
const LOCK_SCRIPTS = {
  acquireScript: () => `
    if redis.call('exists', unpack(KEYS)) > 0 then return 0 end
    for _, key in ipairs(KEYS) do redis.call('set', key, ARGV[1], 'PX', ARGV[2]) end
    return #KEYS`,
  releaseScript: () => `
    local own = {}
    for i, holder in ipairs(redis.call('mget', unpack(KEYS))) do
      if holder == ARGV[1] then own[#own + 1] = KEYS[i] end
    end
    return #own > 0 and redis.call('del', unpack(own)) or 0`,
};

/** Keys that one command may name together. They share a server, and so a breaker. */
export interface SlotGroup {
  readonly prefix: string;
  readonly breaker: CircuitBreakerPolicy;
  readonly health: Health;
}

export interface HeldLock {
  release(): Promise<unknown>;
}

/** Redis as something optional: a call answers quickly or gives undefined, and never throws. */
export class RedisLink {
  private readonly client: RedisClient;
  private readonly redlock: Redlock;
  private readonly groups: SlotGroup[];
  private readonly stopProbing: () => void;
  private lastWarningAt = Number.NEGATIVE_INFINITY;

  constructor(
    url: string,
    prefix: string,
    private readonly stats: { redisErrors: number },
    private readonly logger: Logger,
  ) {
    this.client = createRedisClient(url);
    this.client.on('error', (error: Error) => this.warn(error));
    this.redlock = new Redlock([this.client], { retryCount: 0 }, LOCK_SCRIPTS);
    const prefixes = this.client.isCluster ? HASH_TAGS.map((tag) => `${prefix}:{${tag}}:`) : [`${prefix}:`];
    // A server that refuses a write for lack of memory still answers reads.
    const isOutage = handleWhen((error) => !error.message.startsWith('OOM'));
    this.groups = prefixes.map((prefix) => ({
      prefix,
      breaker: circuitBreaker(isOutage, {
        halfOpenAfter: HALF_OPEN_AFTER_MS,
        breaker: new ConsecutiveBreaker(FAILURES_TO_OPEN),
      }),
      health: new Health(),
    }));
    this.stopProbing = repeat(
      PROBE_TICK_MS,
      () => Promise.all(this.groups.map((group) => group.health.needsProbe && this.probe(group))),
      (error) => this.warn(error as Error),
    );
  }

  get connected(): boolean {
    return this.client.status === 'ready';
  }

  /** Whether every server can be reached, takes writes and runs scripts. It is true of the last few seconds. */
  get healthy(): boolean {
    return this.connected && this.groups.every((group) => group.health.works);
  }

  /** The worst state of any breaker. */
  get breaker(): 'closed' | 'half-open' | 'open' {
    const states = this.groups.map((group) => group.breaker.state);
    if (states.includes(CircuitState.Open)) return 'open';
    return states.includes(CircuitState.HalfOpen) ? 'half-open' : 'closed';
  }

  /** Gives the first connection a moment, so that a node's first reads can use it. */
  async ready(): Promise<void> {
    if (!this.connected)
      await once(this.client, 'ready', { signal: AbortSignal.timeout(1000) }).catch(() => {});
  }

  groupOf(key: string): SlotGroup {
    const index = this.groups.length === 1 ? 0 : crc32(key) % this.groups.length;
    return this.groups[index] as SlotGroup;
  }

  /** Calls made in one tick travel together, in the order in which they were made. */
  async call<T>(group: SlotGroup, work: (client: RedisClient) => Promise<T>): Promise<T | undefined> {
    try {
      return await group.breaker.execute(() => {
        if (!this.connected) throw new Error('Redis is not connected');
        gatherWrites(this.client);
        return within(TIMEOUT_MS, work(this.client), () => new Error(`Redis took over ${TIMEOUT_MS} ms`));
      });
    } catch (error) {
      if (!isBrokenCircuitError(error)) {
        this.stats.redisErrors++;
        this.warn(error as Error);
      }
      return undefined;
    }
  }

  /** A call about one key. `work` is given the key with its prefix. */
  onKey<T>(name: string, work: (client: RedisClient, key: string) => Promise<T>): Promise<T | undefined> {
    const group = this.groupOf(name);
    return this.call(group, (client) => work(client, group.prefix + name));
  }

  /** One attempt at all the names, with no retry. `taken` means that someone else holds one of them. */
  async lock(group: SlotGroup, names: string[], ttl: number): Promise<HeldLock | 'taken' | undefined> {
    const keys = names.map((name) => group.prefix + name);
    const lock = await this.call(group, () => this.redlock.acquire(keys, ttl).catch(taken));
    // Finding a lock taken writes nothing, so it proves nothing.
    if (lock !== 'taken') group.health.record(lock !== undefined);
    if (typeof lock !== 'object') return lock;
    return { release: () => this.call(group, () => lock.release().catch(taken)) };
  }

  close(): void {
    this.stopProbing();
    this.client.disconnect();
  }

  /** Does what a miss does, under a name that nobody else holds. It also closes a breaker that has no traffic. */
  private async probe(group: SlotGroup): Promise<void> {
    const name = `probe:${randomUUID()}`;
    if (!(await this.call(group, (redis) => redis.mget(group.prefix + name))))
      return group.health.record(false);
    const lock = await this.lock(group, [name], PROBE_LOCK_TTL_MS);
    if (typeof lock === 'object') await lock.release();
  }

  private warn(error: Error): void {
    if (performance.now() - this.lastWarningAt < 10_000) return;
    this.lastWarningAt = performance.now();
    this.logger.warn({ error: error.message }, 'Redis failed; reads go on without it');
  }
}

/** Redlock throws one error for a lock that is not ours and for an outage. Only the second is a failure. */
async function taken(error: unknown): Promise<'taken'> {
  const attempt = error instanceof ExecutionError ? await error.attempts[0] : undefined;
  const [cause = error] = attempt?.votesAgainst.values() ?? [];
  if (cause instanceof ResourceLockedError) return 'taken';
  throw cause;
}
