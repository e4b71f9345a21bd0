import type { LiveOptions } from './websocket/allowances.js';

export interface ClientLimitOptions {
  requestsPerMinute: number;
  missingIdsPerMinute: number;
  wrongTokensPerMinute: number;
  banMs: number;
}

export interface MapTiles {
  /** With `{z}`, `{x}` and `{y}`. */
  url: string;
  /** Where they come from, as a content security policy spells it. */
  origin: string;
  attribution: string;
}

export interface HttpOptions {
  adminToken: string | undefined;
  readTokens: readonly string[];
  readsNeedToken: boolean;
  /** The proxies' addresses, or how many stand in front. Undefined when the operator has not said. */
  trustProxy: string[] | number | undefined;
  corsOrigins: readonly string[];
  mapTiles: MapTiles | undefined;
  /** Seconds for which shared caches may serve an answer without asking. */
  maxAge: number;
  /** Undefined turns limits and bans off. */
  limits: ClientLimitOptions | undefined;
  live: LiveOptions;
}
