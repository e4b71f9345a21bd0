import { changeLogSql, openCache, triggerSql } from '../../src/cache/index.js';

const silent = { info() {}, warn() {}, error() {} };

export async function install(sql, table, tracking) {
  for (const statement of [...changeLogSql, ...triggerSql(table, tracking)]) await sql.unsafe(statement);
}

/** Starts the log as if long ago. In its first second, every write waits for that second to end. */
export const startLogEarlier = (sql) =>
  sql.unsafe(
    `select breakwater.number_changes(); update breakwater.log set numbered_at = now() - interval '1 minute'`,
  );

/** A cache in this process, which ends with the stack. */
export async function openNode({ scope, url, redis }, options = {}) {
  const cache = await openCache({
    database: url,
    redisUrl: redis.url,
    audit: false,
    logger: silent,
    ...options,
  });
  scope.defer(() => cache.close());
  return cache;
}
