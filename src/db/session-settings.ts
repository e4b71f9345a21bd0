import type { PoolOptions } from './database.js';

export type SessionSettings = Record<string, string>;

/** Those that change how values are printed, how SQL is read or which rows it finds. The driver sets the encoding. */
export const FIXED_SETTINGS: SessionSettings = {
  DateStyle: 'ISO, MDY',
  IntervalStyle: 'postgres',
  TimeZone: 'UTC',
  extra_float_digits: '3',
  bytea_output: 'hex',
  xmloption: 'content',
  standard_conforming_strings: 'on',
  array_nulls: 'on',
  transform_null_equals: 'off',
  gin_fuzzy_search_limit: '0',
  default_transaction_isolation: 'read committed',
};

export function timeoutSettings({ timeout, lockTimeout }: PoolOptions): SessionSettings {
  return {
    statement_timeout: String(Math.ceil(timeout ?? 0)),
    lock_timeout: String(Math.ceil(lockTimeout ?? 0)),
    // An import waits for its file, and an export for its reader, inside a transaction.
    ...(timeout ? {} : { idle_in_transaction_session_timeout: '0' }),
  };
}

/** What a pool's statements run with, in place of the defaults of the server, the database and the role. */
export function sessionSettings(options: PoolOptions, searchPath?: string): SessionSettings {
  return {
    ...timeoutSettings(options),
    // Compiling a request's statement takes longer than running it.
    jit: 'off',
    ...FIXED_SETTINGS,
    ...(searchPath ? { search_path: searchPath } : {}),
  };
}
