/** Running totals, as plain numbers because the hottest path adds to them. */
export class Stats {
  /** Keys answered, by the step of the read path that answered them. */
  readonly reads = { memory: 0, bloom: 0, join: 0, redis: 0, postgres: 0 };
  readonly rebuilds = { done: 0, failed: 0 };
  /** Statements sent to Postgres for cache misses and refreshes. */
  queries = 0;
  sentinelsStored = 0;
  lockWaits = 0;
  lockTimeouts = 0;
  pacedLoads = 0;
  shed = 0;
  redisErrors = 0;
  bloomScans = 0;
  bloomCopiesLoaded = 0;
  identityChanges = 0;
  audited = 0;
  auditMismatches = 0;
}
