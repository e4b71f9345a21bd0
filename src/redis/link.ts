import { randomUUID } from 'node:crypto';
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
import { createRedisClient, type RedisClient, widenToCluster } from './client.js';
import { Health } from './health.js';

const TIMEOUT_MS = 250;
const FAILURES_TO_OPEN = 5;
const HALF_OPEN_AFTER_MS = 1000;
const PROBE_TICK_MS = 1000;
const PROBE_LOCK_TTL_MS = 1000;
const FIRST_PROBE_WAIT_MS = 1000;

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
  private client!: RedisClient;
  private redlock!: Redlock;
  private groups: SlotGroup[] = [];
  private onProbed!: () => void;
  private readonly firstProbe = new Promise<void>((resolve) => {
    this.onProbed = resolve;
  });
  private readonly stopProbing: () => void;
  private lastWarningAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly url: string,
    private readonly prefix: string,
    private readonly stats: { redisErrors: number },
    private readonly logger: Logger,
  ) {
    this.use(createRedisClient(url));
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
    await within(FIRST_PROBE_WAIT_MS, this.firstProbe, () => new Error()).catch(() => {});
  }

  groupOf(key: string): SlotGroup {
    const index = this.groups.length === 1 ? 0 : crc32(key) % this.groups.length;
    return this.groups[index] as SlotGroup;
  }

  /** Calls travel in the order in which they were made. */
  async call<T>(group: SlotGroup, work: (client: RedisClient) => Promise<T>): Promise<T | undefined> {
    try {
      return await group.breaker.execute(() => {
        if (!this.connected) throw new Error('Redis is not connected');
        return within(TIMEOUT_MS, work(this.client), () => new Error(`Redis took over ${TIMEOUT_MS} ms`));
      });
    } catch (error) {
      // A group that has been replaced was wrong for this server, which is no fault of the server's.
      if (this.groups.includes(group) && !isBrokenCircuitError(error) && !this.adaptTo(error as Error)) {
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
    // Finding a lock taken writes nothing, and a lock on one key is no batch, so neither proves anything.
    if (lock === undefined) group.health.record(false);
    else if (lock !== 'taken' && names.length > 1) group.health.record(true);
    if (typeof lock !== 'object') return lock;
    return { release: () => this.call(group, () => lock.release().catch(taken)) };
  }

  close(): void {
    this.stopProbing();
    this.client.disconnect();
  }

  private use(client: RedisClient): void {
    this.client = client;
    this.redlock = new Redlock([client], { retryCount: 0 }, LOCK_SCRIPTS);
    this.groups = slotGroups(this.prefix, client.isCluster);
    client.on('error', (error: Error) => {
      this.warn(error);
      this.onProbed();
    });
    client.on('ready', () => this.probeAll());
  }

  /**
   * A URL need not say that its server is in cluster mode, since the server's refusals do. One that has all
   * slots, or a proxy for several, needs only hash tags. The addresses that it announces may be out of reach.
   */
  private adaptTo({ message }: Error): boolean {
    if (message.startsWith('CROSSSLOT') && this.groups.length === 1) {
      this.groups = slotGroups(this.prefix, true);
      void this.probeAll();
      return true;
    }
    const cluster = message.startsWith('MOVED') && this.connected && widenToCluster(this.url, this.client);
    if (!cluster) return false;
    this.client.disconnect();
    this.use(cluster);
    return true;
  }

  private async probeAll(): Promise<void> {
    const { groups } = this;
    await Promise.all(groups.map((group) => this.probe(group)));
    if (groups === this.groups) this.onProbed();
  }

  /** Does what a batch of misses does, under names that nobody else holds. It also closes a breaker that has no traffic. */
  private async probe(group: SlotGroup): Promise<void> {
    const id = randomUUID();
    // Without a hash tag, names that differ in one bit never share a slot.
    const names = [`probe:${id}0`, `probe:${id}1`];
    if (!(await this.call(group, (redis) => redis.mget(names.map((name) => group.prefix + name)))))
      return group.health.record(false);
    const lock = await this.lock(group, names, PROBE_LOCK_TTL_MS);
    if (typeof lock === 'object') await lock.release();
  }

  private warn(error: Error): void {
    if (performance.now() - this.lastWarningAt < 10_000) return;
    this.lastWarningAt = performance.now();
    this.logger.warn({ error: error.message }, 'Redis failed; reads go on without it');
  }
}

function slotGroups(prefix: string, tagged: boolean): SlotGroup[] {
  // A server that refuses a write for lack of memory still answers reads.
  const isOutage = handleWhen((error) => !error.message.startsWith('OOM'));
  return (tagged ? HASH_TAGS.map((tag) => `${prefix}:{${tag}}:`) : [`${prefix}:`]).map((prefix) => ({
    prefix,
    breaker: circuitBreaker(isOutage, {
      halfOpenAfter: HALF_OPEN_AFTER_MS,
      breaker: new ConsecutiveBreaker(FAILURES_TO_OPEN),
    }),
    health: new Health(),
  }));
}

/** Redlock throws one error for a lock that is not ours and for an outage. Only the second is a failure. */
async function taken(error: unknown): Promise<'taken'> {
  const attempt = error instanceof ExecutionError ? await error.attempts[0] : undefined;
  const [cause = error] = attempt?.votesAgainst.values() ?? [];
  if (cause instanceof ResourceLockedError) return 'taken';
  throw cause;
}
