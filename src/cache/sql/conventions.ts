import { hash } from 'node:crypto';

/** Rises with a change to `changeLogSql` under which earlier nodes cannot run. */
export const LOG_VERSION = 2;

/** Rises with every other change to it. A node needs its own revision or a later one, so `install` never goes back. */
export const LOG_REVISION = 2;

export const INSTALL_LOCK = "pg_advisory_xact_lock(hashtext('breakwater.install'))";

/** A setting that holds the id of a transaction once it has added to the inbox. Any role may read it. */
export const CHANGED_IN = 'breakwater.changed_in';

export const CHANGES_CHANNEL = 'breakwater_changes';

/** A statement that changes more rows than this is logged as a change to its whole table. */
export const MAX_STATEMENT_ROWS = 50_000;

export const PLPGSQL = 'language plpgsql set search_path = pg_catalog, pg_temp';

/** For the functions that fill the inbox, so that their callers need no rights on it. */
export const AS_OWNER = `${PLPGSQL} security definer`;

/** The work of a sync is bounded only by its indexes, which a plan made for an empty table would not use. */
export const BY_INDEX = `${PLPGSQL}
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan`;

/** The table `relation` with its partitions and children, at any depth. */
export const FAMILY = `with recursive family (member) as (
    select relation::oid union select inhrelid from pg_inherits join family on inhparent = member
  )`;

/** Whether statement triggers will do for `relation`. They fire only for the table that a statement names. */
export const IS_ALONE = `(select relkind = 'r' from pg_class where oid = relation)
    and not exists (select from pg_inherits where relation in (inhrelid, inhparent))`;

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
