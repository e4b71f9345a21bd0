export { BreakwaterError, type ErrorCode } from '../base/errors.js';
export type { Logger } from '../base/log.js';
export type { Database, Db, PostgresOptions } from '../db/database.js';
export { connectPostgres } from '../db/postgres.js';
export type { Cache, CachedTables } from './cache.js';
/** @internal */
export type { Changes } from './freshness/changes.js';
export { waitOutLease } from './freshness/lease.js';
/** @internal */
export { anyChangeKey, isWholeTable, rowKey, tableOf } from './keys.js';
export { openCache } from './open.js';
export { type CacheOptions, DEFAULT_TUNING, type Tuning } from './options.js';
export type { CachedQuery, QueryOptions } from './queries/cached-query.js';
export type { ReadOptions, Reads } from './read/reads.js';
export type { Receipt } from './read/receipt.js';
export type { Recording } from './read/recording.js';
export { install, uninstall } from './sql/install.js';
export { changeLogSql } from './sql/log-sql.js';
export { type InstallOptions, triggerSql } from './sql/trigger-sql.js';
export type { CacheStatus } from './status.js';
export type { CachedTable, WriteOptions } from './tables/cached-table.js';
export type { Key } from './tables/column-key.js';
export type { Collection, TableOptions, Tables, Tracking } from './tables/declaration.js';
export { PackedRow, packedColumns } from './tables/packed-row.js';
export type { RunQuery, View, ViewContent } from './view.js';
export type { Settings } from './wrap/settings.js';
export type { WrapOptions } from './wrap/wrapper.js';
