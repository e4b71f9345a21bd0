import type { HotKey } from './read/hot-keys.js';
import type { Lane } from './shield/shield.js';

export interface CacheStatus {
  /** Whether reads can be answered now, verified or under `staleIfError`. */
  ready: boolean;
  /** Whether they can be verified. */
  holdsLease: boolean;
  /** Milliseconds since the lease was last renewed. Past one lease, reads wait or fail. */
  followerLag: number;
  applied: number;
  memory: { entries: number; bytes: number };
  bloomBytes: [table: string, bytes: number][];
  inFlight: [lane: Lane, queries: number][];
  redis: { connected: boolean; healthy: boolean; breaker: 'closed' | 'half-open' | 'open' } | undefined;
  hotKeys: readonly HotKey[];
}
