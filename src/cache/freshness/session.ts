import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { FIXED_SETTINGS } from '../../db/session-settings.js';
import { fingerprintOf } from '../sql/conventions.js';

/** As whom, and under which settings, a node reads. Nodes share only the entries that they would load alike. */
export interface Session {
  /** The id of its role. */
  readonly role: string;
  /** Equal where a row is printed alike. Whether the role may see it is part of the table's signature. */
  readonly ofRows: string;
  /** Equal where any statement gives the same. Through a view or function it can read the role and any setting. */
  readonly ofQueries: string;
}

const PRINTING = [
  'DateStyle',
  'IntervalStyle',
  'TimeZone',
  'extra_float_digits',
  'bytea_output',
  'lc_monetary',
];
const MEANING = [
  ...Object.keys(FIXED_SETTINGS),
  ...[
    'search_path',
    'lc_numeric',
    'lc_time',
    'default_text_search_config',
    'timezone_abbreviations',
    'xmlbinary',
  ],
];

/** Postgres lists no custom setting, such as `app.tenant`, so they are known by what sets them: `setup`, or a default. */
export async function readSession(db: Db, setup: unknown): Promise<Session> {
  const valuesOf = (names: string[]): string =>
    `concat_ws(';', ${names.map((name) => `current_setting('${name}')`).join(', ')})`;
  const [{ role, printing, ...rest }] = (await rowsOf(
    db,
    sql.raw(`select to_regrole(quote_ident(current_user))::oid::text as role, session_user::text as login,
      ${valuesOf(PRINTING)} as printing, ${valuesOf(MEANING)} as meaning,
      array(
        select setting from pg_db_role_setting, unnest(setconfig) setting
        where setdatabase in (0, (select oid from pg_database where datname = current_database()))
          and setrole in (0, to_regrole(quote_ident(session_user))::oid)
        order by setrole, setdatabase, setting)::text as defaults`),
  )) as [{ role: string; printing: string }];
  return { role, ofRows: fingerprintOf([printing]), ofQueries: fingerprintOf([role, printing, rest, setup]) };
}
