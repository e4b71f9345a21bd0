const BYPASS_REASONS = [
  'transaction',
  'lock',
  'clock',
  'function',
  'unlisted',
  'policy',
  'raw',
  'write',
  'large',
  'slow',
  'type',
  'altered',
  'triggers',
  'unknown',
  'unavailable',
] as const;

export type BypassReason = (typeof BYPASS_REASONS)[number];

/** Running totals, as plain numbers because the hottest path adds to them. */
export class Stats {
  /** Keys answered, by the step of the read path that answered them. */
  readonly reads = { memory: 0, bloom: 0, join: 0, redis: 0, postgres: 0 };
  /** Reads of wrapped instances that went past the cache, by the reason. */
  readonly bypasses = Object.fromEntries(BYPASS_REASONS.map((reason) => [reason, 0])) as Record<
    BypassReason,
    number
  >;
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
