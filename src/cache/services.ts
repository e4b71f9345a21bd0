import type { RedisLink } from '../redis/link.js';
import type { Follower } from './freshness/follower.js';
import type { Tuning } from './options.js';
import type { Shield } from './shield/shield.js';
import type { Stats } from './stats.js';

/** What the parts of one cache share. */
export interface Services {
  readonly follower: Follower;
  readonly shield: Shield;
  readonly redis: RedisLink | undefined;
  readonly tuning: Tuning;
  readonly stats: Stats;
}
