import type { MetricSet, Reading } from '../base/metric-set.js';
import type { Stats } from './stats.js';
import type { CacheStatus } from './status.js';

export function addCacheMetrics(
  metrics: MetricSet,
  cache: { stats: Readonly<Stats>; status(): CacheStatus },
): void {
  const { stats } = cache;
  metrics.counter(
    'reads',
    'Keys read, by the step that answered.',
    () => Object.entries(stats.reads),
    'tier',
  );
  metrics.counter(
    'bypasses',
    'Reads of a wrapped Drizzle instance that went past the cache, by the reason.',
    () => Object.entries(stats.bypasses).filter(([, count]) => count > 0),
    'reason',
  );
  metrics.counter('bloom_rejections', 'Ids that the Bloom filter found absent.', () => stats.reads.bloom);
  metrics.counter('bloom_scans', 'Bloom filters built by scanning a table.', () => stats.bloomScans);
  metrics.counter('bloom_copies_loaded', 'Bloom filters taken from Redis.', () => stats.bloomCopiesLoaded);
  metrics.counter('queries', 'Queries sent to Postgres for misses and refreshes.', () => stats.queries);
  metrics.counter(
    'sentinels',
    'Null sentinels stored for ids that do not exist.',
    () => stats.sentinelsStored,
  );
  metrics.counter(
    'rebuilds',
    'Keys refreshed in the background.',
    () => Object.entries(stats.rebuilds),
    'outcome',
  );
  metrics.counter('lock_waits', "Keys that waited for another node's load.", () => stats.lockWaits);
  metrics.counter(
    'lock_timeouts',
    'Keys loaded without the lock after a second of waiting.',
    () => stats.lockTimeouts,
  );
  metrics.counter('paced_loads', 'Loads delayed by the limit per key.', () => stats.pacedLoads);
  metrics.counter('shed', 'Statements refused as OVERLOADED.', () => stats.shed);
  metrics.counter('redis_errors', 'Redis calls that failed or timed out.', () => stats.redisErrors);
  metrics.counter(
    'identity_changes',
    'Times the database was found to be a new one.',
    () => stats.identityChanges,
  );
  metrics.counter('audited', 'Entries compared with Postgres.', () => stats.audited);
  metrics.counter('audit_mismatches', 'Entries that differed from Postgres.', () => stats.auditMismatches);

  const breaker = (): Reading => {
    const current = cache.status().redis?.breaker;
    return ['closed', 'half-open', 'open'].map((state) => [state, Number(state === current)]);
  };
  metrics.gauge('redis_breaker_state', '1 for the state the Redis breaker is in.', breaker, 'state');
  if (cache.status().redis)
    metrics.gauge('redis_up', '1 while Redis does what is asked of it.', () =>
      Number(cache.status().redis?.healthy),
    );
  metrics.gauge(
    'follower_lag_seconds',
    'Time since the last sync began.',
    () => cache.status().followerLag / 1000,
  );
  metrics.gauge(
    'queries_in_flight',
    'Statements in flight, by bulkhead.',
    () => cache.status().inFlight,
    'lane',
  );
  metrics.gauge('memory_entries', 'Entries in the memory tier.', () => cache.status().memory.entries);
  metrics.gauge('memory_bytes', 'Estimated size of the memory tier.', () => cache.status().memory.bytes);
  metrics.gauge(
    'bloom_bytes',
    'Size of the Bloom filter, or 0 while there is none.',
    () => cache.status().bloomBytes,
    'table',
  );
  metrics.gauge('hot_keys', 'Keys that are refreshed on a schedule.', () => cache.status().hotKeys.length);
}
