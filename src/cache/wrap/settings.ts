import { sql } from 'drizzle-orm';
import type { Db } from '../../db/database.js';

/** Postgres settings by name, such as `app.tenant` or `role`. */
export type Settings = Readonly<Record<string, string | number | bigint | boolean>>;

/** The same as Postgres takes them: names in lower case and in order, and values as text. */
export type LocalSettings = Readonly<Record<string, string>>;

export function localSettingsOf(settings: Settings): LocalSettings {
  const entries = Object.entries(settings).map(([name, value]): [string, string] => {
    if (!/^[a-z_][\w$]*(\.[a-z_][\w$]*)*$/i.test(name))
      throw new TypeError(`"${name}" is not the name of a setting, as "app.tenant" is.`);
    // A tenant that is missing must not become the text "undefined".
    if (!['string', 'number', 'bigint', 'boolean'].includes(typeof value))
      throw new TypeError(
        `The setting "${name}" must be a string, a number or a boolean, but is ${String(value)}.`,
      );
    return [name.toLowerCase(), String(value)];
  });
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
}

/** They last until the transaction ends, so they reach no other user of the connection, even behind a pooler. */
export async function applySettings(tx: Db, settings: LocalSettings): Promise<void> {
  const calls = Object.entries(settings).map(([name, value]) => sql`set_config(${name}, ${value}, true)`);
  if (calls.length > 0) await tx.execute(sql`select ${sql.join(calls, sql`, `)}`);
}

export function withSettings<T>(db: Db, settings: LocalSettings, work: (db: Db) => Promise<T>): Promise<T> {
  if (Object.keys(settings).length === 0) return work(db);
  return db.transaction(async (tx) => {
    await applySettings(tx, settings);
    return work(tx);
  });
}
