import * as drizzle from 'drizzle-orm';
import type { PgDialect } from 'drizzle-orm/pg-core';
import type { AnyDb, Db } from './database.js';

/*
 * Drizzle has no call that copies an instance. These rely on the constructors of its databases and
 * sessions and on how it prepares a statement, which are the same in every version that the package allows.
 */

export interface Statement {
  sql: string;
  params: unknown[];
}

interface Field {
  path: [string, ...string[]];
  field: object;
}

/** What a session is given to prepare a statement. With `fields` or `mapRows`, Drizzle makes the result from arrays. */
export type Preparation = [
  statement: Statement,
  fields: Field[] | undefined,
  name: string | undefined,
  isInArrayMode: boolean,
  mapRows?: (rows: unknown[][]) => unknown,
  ...rest: unknown[],
];

export interface Prepared {
  /** By table, whether a join always finds a row of it. */
  joinsNotNullableMap: Record<string, boolean> | undefined;
  execute(values?: Record<string, unknown>): Promise<unknown>;
  all(values?: Record<string, unknown>): Promise<unknown>;
}

interface Session {
  constructor: new (client: unknown, dialect: unknown, schema: unknown, options: object) => Session;
  schema: unknown;
  logger: unknown;
  prepareQuery(...preparation: Preparation): Prepared;
}

interface Instance {
  constructor: new (dialect: unknown, session: object, schema: unknown) => Db;
  dialect: PgDialect;
  session: Session;
}

const { mapResultRow } = drizzle as unknown as {
  mapResultRow(fields: unknown, row: unknown[], joins: Prepared['joinsNotNullableMap']): unknown;
};

export function sessionOf(db: AnyDb): Session {
  return (db as unknown as Instance).session;
}

export function dialectOf(db: AnyDb): PgDialect {
  return (db as unknown as Instance).dialect;
}

/** `db` with its schema, casing and logger, on another client of its driver. Drizzle's own cache is left out. */
export function onClient(db: AnyDb, client: unknown): Db {
  const session = sessionOf(db);
  const options = { logger: session.logger };
  return onSession(db, new session.constructor(client, dialectOf(db), session.schema, options));
}

/** `db`, but telling of each statement, also in transactions. */
export function observing(db: Db, onStatement: (text: string, params: unknown[]) => unknown): Db {
  const session = sessionOf(db);
  const watchful: Session = Object.create(session);
  watchful.prepareQuery = (query, ...rest) => {
    onStatement(query.sql, query.params);
    return session.prepareQuery(query, ...rest);
  };
  const copy = onSession(db, watchful);
  copy.transaction = (work, config) =>
    db.transaction((tx) => work(observing(tx, onStatement) as typeof tx), config);
  return copy;
}

export function onSession(db: AnyDb, session: object, dialect: PgDialect = dialectOf(db)): Db {
  return new (db as unknown as Instance).constructor(dialect, session, sessionOf(db).schema);
}

/** The rows of a statement as Drizzle gets them from the driver. */
export function driverRowsOf(db: Db, statement: Statement): Promise<unknown> {
  return sessionOf(db)
    .prepareQuery(statement, undefined, undefined, true, (rows) => rows)
    .execute();
}

/** What Drizzle makes of those rows. */
export function resultOf(
  rows: unknown[][],
  [, fields = [], , , mapRows]: Preparation,
  joins: Prepared['joinsNotNullableMap'],
): unknown {
  if (mapRows) return mapRows(rows);
  const isFlat = fields.every(({ path, field }) => path.length === 1 && 'mapFromDriverValue' in field);
  if (!isFlat) return rows.map((row) => mapResultRow(fields, row, joins));
  // The same for plain columns, without working out for each value what its field is.
  return rows.map((row) => {
    const result: Record<string, unknown> = {};
    for (let index = 0; index < fields.length; index++) {
      const { path, field } = fields[index] as Field;
      result[path[0]] = row[index] === null ? null : (field as drizzle.Column).mapFromDriverValue(row[index]);
    }
    return result;
  });
}
