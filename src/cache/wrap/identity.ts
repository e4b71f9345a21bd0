import { sql } from 'drizzle-orm';
import { type Database, type Db, rowsOf } from '../../db/database.js';
import { readSession } from '../freshness/session.js';
import { NO_CLIENT, type Shield } from '../shield/shield.js';
import { fingerprintOf } from '../sql/conventions.js';
import { type LocalSettings, withSettings } from './settings.js';

/** The settings that decide which tables a statement names, and which policies apply to it. */
export const IDENTIFYING = ['role', 'search_path', 'session_authorization'];

/** As whom a wrapped instance reads. */
export interface Identity {
  /** Opens connections like the instance's own. */
  readonly database: Database;
  /** The id of its role. */
  readonly role: string;
  /** The schemas that its search path comes to. */
  readonly path: string;
  /** Equal where any statement gives the same under the same settings. */
  readonly fingerprint: string;
}

/** `driver` names the driver, since each gives values in its own form. */
export async function identify(
  shield: Shield,
  database: Database,
  driver: string,
  settings: LocalSettings,
): Promise<Identity> {
  const own = await shield.run('lookup', NO_CLIENT, placeOf);
  const [session, { server, path }] = await shield.run(
    'lookup',
    NO_CLIENT,
    (db) =>
      withSettings(
        db,
        settings,
        async (tx) => [await readSession(tx, database.setup), await placeOf(tx)] as const,
      ),
    database,
  );
  if (server !== own.server)
    throw new Error('The instance is on another database than the cache, or on a replica.');
  return {
    database,
    role: session.role,
    path,
    fingerprint: fingerprintOf([session.ofQueries, path, driver]),
  };
}

interface Place {
  server: string;
  path: string;
}

async function placeOf(db: Db): Promise<Place> {
  const [place] = await rowsOf<Place>(
    db,
    sql`select concat(extract(epoch from pg_postmaster_start_time()), current_database()) as server,
        array_to_string(array(select quote_ident(name) from unnest(current_schemas(false)) name), ', ') as path`,
  );
  return place as Place;
}
