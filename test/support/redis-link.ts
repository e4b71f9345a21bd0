import { RedisLink } from '../../src/cache/redis/link.js';
import { Stats } from '../../src/cache/stats.js';

/** A node's link to Redis, with no node around it. `warnings` has what it logged. */
export function openLink(scope, url) {
  const warnings = [];
  const link = new RedisLink(url, 'test', new Stats(), { warn: ({ error }) => warnings.push(error) });
  scope.defer(() => link.close());
  return Object.assign(link, { warnings });
}
