import { Stats } from '../../src/cache/stats.js';
import { RedisLink } from '../../src/redis/link.js';

/** A node's link to Redis, with no node around it. `warnings` has what it logged. */
export function openLink(scope, url) {
  const warnings = [];
  const link = new RedisLink(url, 'test', new Stats(), { warn: ({ error }) => warnings.push(error) });
  scope.defer(() => link.close());
  return Object.assign(link, { warnings });
}
