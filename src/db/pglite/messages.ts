export interface Statement {
  text: string;
  params?: unknown[] | undefined;
  rowMode?: 'array' | 'object' | undefined;
  /** The types whose values stay as Postgres prints them. */
  unparsed?: number[];
}

export interface Result {
  rows: unknown[];
  command?: string;
}

/** An error as plain data, since a message between threads drops an Error's own fields. */
export interface Failure {
  message: string;
  code?: string | undefined;
  severity?: string | undefined;
}

/** The thread answers its start and each request in order. After `crash` it says nothing more. */
export type Request = Statement | 'close';
export type Reply = { result: Result } | { failure: Failure } | { crash: string };

export function failureOf(error: Error): Failure {
  // Postgres's own fields are all text. The others hold the statement's values.
  const fields = Object.entries(error).filter(
    ([name, value]) => typeof value === 'string' && name !== 'query',
  );
  return { ...Object.fromEntries(fields), message: error.message };
}

export function errorOf(failure: Failure): Error & Failure {
  return Object.assign(new Error(failure.message), failure);
}
