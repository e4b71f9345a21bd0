import { hash } from 'node:crypto';

/** Rises with every change to the statements of `changeLogSql` that nodes can tell. */
export const LOG_VERSION = 2;

export const INSTALL_LOCK = "pg_advisory_xact_lock(hashtext('breakwater.install'))";

export const CHANGES_CHANNEL = 'breakwater_changes';

/** A statement that changes more rows than this is logged as a change to its whole table. */
export const MAX_STATEMENT_ROWS = 50_000;

export const PLPGSQL = 'language plpgsql set search_path = pg_catalog, pg_temp';

/** For the functions that fill the inbox, so that their callers need no rights on it. */
export const AS_OWNER = `${PLPGSQL} security definer`;

/** The work of a sync is bounded only by its indexes, which a plan made for an empty table would not use. */
export const BY_INDEX = `${PLPGSQL}
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan`;

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Means the same under either setting of `standard_conforming_strings`. */
export function literal(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes('\\') ? `e${quoted.replaceAll('\\', '\\\\')}` : quoted;
}

export function fingerprintOf(parts: readonly unknown[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 12);
}
