export interface ClientLimitOptions {
  requestsPerMinute: number;
  missingIdsPerMinute: number;
  wrongTokensPerMinute: number;
  banMs: number;
}

export interface HttpOptions {
  adminToken: string | undefined;
  /** When there are any, reads need one of them or the admin token. */
  readTokens: readonly string[];
  /** The proxies' addresses, or how many stand in front. Undefined when the operator has not said. */
  trustProxy: string[] | number | undefined;
  corsOrigins: readonly string[];
  /** Seconds for which shared caches may serve an answer without asking. */
  maxAge: number;
  /** Undefined turns limits and bans off. */
  limits: ClientLimitOptions | undefined;
}
