export type ErrorCode =
  | 'BAD_USER_INPUT'
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'NOT_FOUND'
  | 'CONFLICT'
  | 'CANCELLED'
  | 'CURSOR_EXPIRED'
  | 'RATE_LIMITED'
  | 'OVERLOADED'
  | 'UNAVAILABLE'
  | 'OUTCOME_UNKNOWN';

export interface ErrorDetails {
  /** Seconds after which the same request may succeed. */
  retryAfter?: number;
  /** The name of the limit that was exceeded. */
  limit?: string;
  /** What is wrong with each field of an input, by its path. */
  fields?: Record<string, string>;
}

/** An error whose message was written for the caller. No other error is shown to one. */
export class BreakwaterError extends Error {
  override readonly name = 'BreakwaterError';
  /** graphql-js copies this property into the response. */
  readonly extensions: { code: ErrorCode } & ErrorDetails;

  constructor(
    readonly code: ErrorCode,
    message: string,
    { cause, ...details }: ErrorDetails & { cause?: unknown } = {},
  ) {
    super(message, { cause });
    this.extensions = { code, ...details };
  }
}

export function badInput(message: string): BreakwaterError {
  return new BreakwaterError('BAD_USER_INPUT', message);
}

export function overLimit(limit: string, message: string): BreakwaterError {
  return new BreakwaterError('BAD_USER_INPUT', message, { limit });
}

/** A value of `field` that must be unique is in use. */
export function taken(field: string, message: string): BreakwaterError {
  return new BreakwaterError('CONFLICT', message, { fields: { [field]: message } });
}

export function overloaded(message: string): BreakwaterError {
  return new BreakwaterError('OVERLOADED', message, { retryAfter: 1 });
}

export function unavailable(message: string, cause?: unknown): BreakwaterError {
  return new BreakwaterError('UNAVAILABLE', message, { retryAfter: 1, cause });
}

/** Quotes a caller's value in a message without echoing all of a long one. */
export function quote(value: string): string {
  return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
}
