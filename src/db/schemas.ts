import { sql } from 'drizzle-orm';
import { badInput } from '../base/errors.js';
import { type Db, rowsOf } from './database.js';

/** Known by its trigger, since another schema may have a table of the same name. */
const SHOPS = sql`
  select c.oid, nspname from pg_trigger t
  join pg_class c on c.oid = tgrelid join pg_namespace n on n.oid = relnamespace
  join pg_proc p on p.oid = tgfoid and pronamespace = to_regnamespace('breakwater')
  where relname = 'shops' and tgname = 'raise_version'
  order by pg_table_is_visible(c.oid) desc limit 1`;

/**
 * The first schema on the search path that the role may create in, or else `public`, or else ours.
 * One that is on the path only as "$user" goes after `public`, since other roles would not see it.
 */
const SCHEMA_FOR_NEW_TABLES = sql`
  select nspname from pg_namespace,
    array_position(current_schemas(false) || '{public}', nspname) as place
  where (place is not null or nspname = 'breakwater')
    and not starts_with(nspname, 'pg_') and has_schema_privilege(oid, 'create')
  order by place is null, nspname = current_user and strpos(current_setting('search_path'), '$user') > 0, place
  limit 1`;

const EXTENSIONS = sql`pg_extension where extname in ('cube', 'pg_trgm', 'unaccent')`;

export async function requireUsableExtensions(db: Db): Promise<void> {
  const [barred] = await rowsOf<{ name: string; schema: string }>(
    db,
    sql`select extname as name, extnamespace::regnamespace::text as schema
        from ${EXTENSIONS} and not has_schema_privilege(extnamespace, 'usage')`,
  );
  if (barred) {
    throw badInput(
      `The extension ${barred.name} is in the schema ${barred.schema}, which this role may not use. ` +
        `To migrate, it needs: grant usage on schema ${barred.schema} to ROLE`,
    );
  }
}

/** Until the transaction ends, plain names mean the catalogue's schema and then those of its extensions. */
export async function setPathForMigrations(tx: Db): Promise<void> {
  await tx.execute(sql`select set_config('search_path', concat_ws(', ',
    quote_ident(coalesce((select nspname from (${SHOPS}) shops), (${SCHEMA_FOR_NEW_TABLES}))),
    (select string_agg(extnamespace::regnamespace::text, ', ') from ${EXTENSIONS})), true)`);
}

/** A search path that finds the catalogue's tables, unless this role's own does. It throws if the role may not read them. */
export async function searchPathToCatalog(db: Db): Promise<string | undefined> {
  const [found] = await rowsOf<{ schema: string; path: string; visible: boolean }>(
    db,
    sql`select quote_ident(nspname) as schema, pg_table_is_visible(oid) as visible,
          (select string_agg(quote_ident(name), ', ') from unnest(nspname || current_schemas(false)) name) as path
        from (${SHOPS}) shops`,
  );
  const prefix = found ? `${found.schema}.` : '';
  await db.execute(sql.raw(`select from ${prefix}shops, ${prefix}categories limit 0`));
  return found?.visible ? undefined : found?.path;
}
