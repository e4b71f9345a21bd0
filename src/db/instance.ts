import type { AnyDb, Db } from './database.js';

/*
 * Drizzle has no call that copies an instance. These rely on the constructors of its databases and
 * sessions, which are the same in every version that the package allows.
 */

interface Session {
  constructor: new (client: unknown, dialect: unknown, schema: unknown, options: object) => Session;
  schema: unknown;
  logger: unknown;
  prepareQuery(query: { sql: string; params: unknown[] }, ...rest: unknown[]): unknown;
}

interface Instance {
  constructor: new (dialect: unknown, session: Session, schema: unknown) => Db;
  dialect: unknown;
  session: Session;
}

/** `db` with its schema, casing and logger, on another client of its driver. Drizzle's own cache is left out. */
export function onClient(db: AnyDb, client: unknown): Db {
  const { dialect, session } = db as unknown as Instance;
  return onSession(db, new session.constructor(client, dialect, session.schema, { logger: session.logger }));
}

/** `db`, but telling of each statement, also in transactions. */
export function observing(db: Db, onStatement: (text: string, params: unknown[]) => unknown): Db {
  const { session } = db as unknown as Instance;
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

function onSession(db: AnyDb, session: Session): Db {
  const instance = db as unknown as Instance;
  return new instance.constructor(instance.dialect, session, session.schema);
}
