interface DriverError extends Error {
  code?: string;
  severity?: string;
}

/** Drizzle's wrapper holds the SQL and its values, which belong in no log or response. */
export function driverError(error: unknown): DriverError {
  // Its class is not in every version of Drizzle, and is another one under `require`.
  const isWrapper = error instanceof Error && 'query' in error && error.message.startsWith('Failed query:');
  const cause = isWrapper ? error.cause : error;
  return cause instanceof Error ? cause : new Error(String(cause));
}

/** The error in words that are safe to log. */
export function describeError(error: unknown): string {
  const { message, code, cause } = driverError(error);
  const text = message || code || 'unknown error';
  return cause === undefined ? text : `${text} (${describeError(cause)})`;
}

/** The SQLSTATE, if Postgres itself reported the error. */
export function sqlState(error: unknown): string | undefined {
  const { code, severity } = driverError(error);
  return severity === undefined ? undefined : code;
}

const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|CONNECT_TIMEOUT|CONNECTION_ENDED)$/;
const CUT_OFF = /^(E[A-Z]+|CONNECTION_\w+|QUERY_TIMEOUT|TLS_HANDSHAKE_FAILED)$/;
/** Rolled back for a passing reason: conflict, exhaustion, lock or statement timeout, start-up, read-only. */
const PASSING_STATES = /^(40...|53...|55P03|57014|57P03|25006|3D000)$/;
/** The server ended the connection, perhaps just after a commit. */
const CUT_OFF_STATES = /^(08...|57P0.)$/;

/**
 * Tells an outage from a fault of the statement. After `refused` the statement had no
 * effect. After `interrupted` nobody knows.
 */
export function outageOf(error: unknown): 'refused' | 'interrupted' | undefined {
  const state = sqlState(error);
  const code = state ?? driverError(error).code ?? '';
  if ((state ? PASSING_STATES : NEVER_CONNECTED).test(code)) return 'refused';
  return (state ? CUT_OFF_STATES : CUT_OFF).test(code) ? 'interrupted' : undefined;
}
