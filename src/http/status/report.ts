import type { Cache, CacheStatus } from '../../cache/index.js';
import type { InternalErrors } from '../../graphql/internal-errors.js';
import type { Bans } from '../limits/bans.js';
import type { Metrics } from '../metrics.js';
import { LastMinute, type Minute } from './last-minute.js';
import type { Counts, Health, ListedBan } from './overview.js';

const BANS_REPORTED = 100;
/** A series of this name, followed by a bound in seconds, counts the requests in one latency bucket. */
export const BUCKET = 'within ';

/** What a node tells the others about itself. During a deploy its reader may be of another version. */
export interface Report extends Minute {
  name: string;
  hasStopped: boolean;
  /** Set by the node that took its place. Should it report again, that clears it. */
  isReplaced?: true;
  /** Its host and port, which a restart mostly keeps. */
  place: string;
  health: Health;
  sinceStart: Partial<Counts>;
  /** Those that Redis does not carry to the other nodes. */
  bans: ListedBan[];
}

export interface Reported {
  name: string;
  cache: Cache;
  metrics: Metrics;
  internalErrors: InternalErrors;
  bans: Bans;
}

/** Makes this node's report from counters that it keeps anyway, so a request pays nothing for it. */
export class Reporter {
  private readonly lastMinute = new LastMinute();
  private uncountedReads = 0;
  place = '';

  constructor(private readonly node: Reported) {}

  async sample(): Promise<void> {
    const { values } = await this.node.metrics.requestSeconds.get();
    // Each bucket's count includes those before it.
    const buckets = values
      .filter(({ labels }) => 'le' in labels)
      .map(({ labels, value }, index, all) => [BUCKET + labels.le, value - (all[index - 1]?.value ?? 0)]);
    const totals = { ...this.counts(), ...Object.fromEntries(buckets) };
    this.lastMinute.sample(performance.now(), totals, this.hotKeys());
  }

  report(hasStopped: boolean): Report {
    const { name, bans } = this.node;
    const health = this.health();
    return {
      name,
      hasStopped,
      place: this.place,
      health,
      sinceStart: this.counts(),
      bans: health.redis === 'up' ? [] : listed(bans).slice(-BANS_REPORTED),
      ...this.lastMinute.read(performance.now()),
    };
  }

  /** Leaves out of the figures what `work` reads from memory before it returns. */
  uncounted<T>(work: () => T): T {
    const { reads } = this.node.cache.stats;
    const before = reads.memory;
    const result = work();
    this.uncountedReads += reads.memory - before;
    return result;
  }

  private counts(): Counts {
    const { cache, metrics, internalErrors } = this.node;
    const { reads, rebuilds, queries, lockWaits, shed, audited, auditMismatches } = cache.stats;
    return {
      requests: metrics.requestsWith(100, 599),
      refused: metrics.requestsWith(400, 499),
      failed: metrics.requestsWith(500, 599),
      internalErrors: internalErrors.count,
      // A read that joined a load needed no I/O of its own.
      memory: reads.memory + reads.join - this.uncountedReads,
      bloom: reads.bloom,
      redis: reads.redis,
      postgres: reads.postgres,
      refreshed: rebuilds.done,
      ...{ queries, lockWaits, shed, audited, auditMismatches },
    };
  }

  private hotKeys(): CacheStatus['hotKeys'] {
    const { holdsLease, hotKeys } = this.node.cache.status();
    // Without a lease the cache keeps its last list, to warm those keys again.
    return holdsLease ? hotKeys : [];
  }

  private health(): Health {
    const { cache } = this.node;
    const { ready, holdsLease, followerLag, applied, redis, memory } = cache.status();
    const withoutLease = ready ? 'degraded' : 'down';
    return {
      uptime: Math.round(performance.now()),
      database: holdsLease ? 'up' : withoutLease,
      syncAge: Math.round(Math.min(followerLag, performance.now())),
      applied,
      redis: redis ? (redis.healthy ? 'up' : 'down') : 'none',
      memory,
      audits: cache.tuning.audit,
    };
  }
}

export function listed(bans: Bans): ListedBan[] {
  return bans
    .known()
    .map(({ client, reason, until }) => ({ client, reason, endsIn: until.getTime() - Date.now() }));
}
