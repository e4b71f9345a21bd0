import { totalmem } from 'node:os';
import { z } from 'zod';
import { badInput } from '../base/errors.js';
import { isGuessable } from '../base/guessable.js';
import { DEFAULT_TUNING, type Tuning } from '../cache/index.js';
import type { GeocoderOptions } from '../geocoding/geocoder.js';
import { clientAddresses } from '../http/limits/client-address.js';
import type { HttpOptions } from '../http/options.js';
import { isRedisUrl, REDIS_URL_FORMS } from '../redis/url.js';

const DAY_MS = 86_400_000;
const TIME_UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS };
const SIZE_UNITS = { kb: 2 ** 10, mb: 2 ** 20, gb: 2 ** 30 };

/** A setting that `read` parses. It gives undefined for a value that is not `expected`. */
function setting<T>(expected: string, read: (text: string) => T | undefined): z.ZodType<T, string> {
  return z.string().transform((text, context) => {
    const value = read(text);
    if (value === undefined) context.addIssue(`must be ${expected}`);
    return value as T;
  });
}

function withUnit(text: string, units: Record<string, number>, min: number, max: number): number | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(text.toLowerCase()) ?? [];
  const value = Math.round(Number(amount) * Number(units[unit]));
  return value >= min && value <= max ? value : undefined;
}

/** No timer can wait for 25 days. */
const duration = (least: string, mostDays: number = 24): z.ZodType<number, string> =>
  setting(`a duration with a unit (ms, s, m, h or d), from ${least} to ${mostDays}d`, (text) =>
    withUnit(text, TIME_UNITS, withUnit(least, TIME_UNITS, 0, DAY_MS) ?? 0, mostDays * DAY_MS),
  );

const size = setting('a size with a unit (KB, MB or GB), from 1KB to 64GB', (text) =>
  withUnit(text, SIZE_UNITS, 2 ** 10, 2 ** 36),
);

const integer = (min: number, max: number): z.ZodType<number, string> =>
  setting(`a whole number from ${min} to ${max}`, (text) =>
    /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max ? Number(text) : undefined,
  );

const oneOf = <T extends string>(...values: T[]): z.ZodType<T, string> =>
  setting(`one of: ${values.join(', ')}`, (text) => values.find((value) => value === text.toLowerCase()));

const matching = (expected: string, pattern: RegExp): z.ZodType<string, string> =>
  setting(expected, (text) => (pattern.test(text) ? text : undefined));

const split = (text: string): string[] =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

const listOf = (expected: string, isValid: (item: string) => boolean): z.ZodType<string[], string> =>
  setting(`a comma-separated list of ${expected}`, (text) => {
    const items = split(text);
    return items.length > 0 && items.every(isValid) ? items : undefined;
  });

const TOKEN = /^[!-~]+$/;
const onOff = z.stringbool('must be on or off');
const postgresUrl = matching(
  'a URL such as postgres://user:password@host:5432/database',
  /^postgres(ql)?:\/\//,
);

function readTrustProxy(text: string): string[] | number | undefined {
  if (/^\d{1,2}$/.test(text)) return Number(text);
  try {
    clientAddresses(split(text));
    return split(text);
  } catch {
    return undefined;
  }
}

/** Some tile servers have several hosts, which `{s}` stands for. */
function readTilesUrl(url: string): { url: string; origin: string } | undefined {
  const [, origin] = /^(https?:\/\/(?:\{s\}\.)?[a-z\d.-]+(?::\d+)?)\//i.exec(url) ?? [];
  const names = new Set(url.match(/\{.*?\}/g)?.filter((name) => name !== '{s}' && name !== '{r}'));
  if (!origin || [...names].sort().join('') !== '{x}{y}{z}') return undefined;
  return { url, origin: origin.replace('{s}', '*') };
}

/** `{query}` must not be able to change the host, and `fetch` takes no user in a URL. */
const geocoderUrl = setting(
  'a URL with {query} in its path or query, such as https://geocoder.example.com/search?q={query}',
  (url) => (/^https?:\/\/[^/?#{}@]+[/?][^#]*\{query\}/i.test(url) && URL.canParse(url) ? url : undefined),
);

/** What the machine or the container has beyond what the rest of a node takes. */
function spareMemory(): number {
  const all = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return Math.max(all - 300 * SIZE_UNITS.mb, all / 8);
}

const environment = z.object({
  HOST: z.string().default('127.0.0.1'),
  PORT: integer(0, 65_535).default(4000),
  NODE_ENV: z.string().optional(),
  LOG_LEVEL: oneOf('info', 'warn', 'error', 'silent').default('info'),
  SHUTDOWN_NOTICE: duration('0s').default(0),

  DATA_DIR: z.string().default('.breakwater'),
  DATABASE_URL: postgresUrl.optional(),
  DATABASE_POOLED: onOff.default(false),
  DATABASE_DIRECT_URL: postgresUrl.optional(),
  DATABASE_CONCURRENCY: integer(1, 1000).default(DEFAULT_TUNING.concurrency),
  DATABASE_QUEUE: integer(0, 100_000).default(DEFAULT_TUNING.queue),
  REDIS_URL: setting(REDIS_URL_FORMS, (text) => (isRedisUrl(text) ? text : undefined)).optional(),
  REDIS_PREFIX: matching('letters, digits, dots, dashes, colons or underscores', /^[\w.:-]+$/).default(
    DEFAULT_TUNING.redisPrefix,
  ),

  ADMIN_TOKEN: matching('printable ASCII without spaces', TOKEN).optional(),
  READ_TOKENS: listOf('tokens without spaces', (token) => TOKEN.test(token)).default([]),
  READS_NEED_TOKEN: onOff.optional(),
  ID_SECRET: matching('at least 16 characters long', /^.{16,}$/s).optional(),
  PUBLIC_ATTRIBUTES: z.string().transform(split).default([]),
  CORS_ORIGINS: listOf(
    'origins such as https://example.com, or *',
    (origin) => origin === '*' || (URL.canParse(origin) && new URL(origin).origin === origin),
  ).default([]),
  TRUST_PROXY: setting(
    'the number of proxies in front, or their addresses or networks',
    readTrustProxy,
  ).optional(),
  MAP_TILES_URL: setting('a URL such as https://tiles.example.com/{z}/{x}/{y}.png', readTilesUrl).optional(),
  MAP_TILES_ATTRIBUTION: z.string().default('© OpenStreetMap contributors'),
  GEOCODER_URL: geocoderUrl.optional(),
  GEOCODER_RATE: setting('a number of requests a second, from 0.01 to 1000', (text) =>
    Number(text) >= 0.01 && Number(text) <= 1000 ? Number(text) : undefined,
  ).default(1),
  GEOCODER_ATTRIBUTION: z.string().default('© OpenStreetMap contributors'),
  HTTP_MAX_AGE: duration('0s').default(0),
  REQUEST_DEADLINE: duration('2s').default(DEFAULT_TUNING.deadline),
  HISTORY_RETENTION: duration('1s', 36_500).default(90 * DAY_MS),
  UPLOAD_LIMIT: size.default(100 * SIZE_UNITS.mb),

  SEARCH: onOff.default(true),
  SEARCH_MEMORY: size.default(spareMemory),

  LIVE_MEMORY: size.default(256 * SIZE_UNITS.mb),

  CACHE_TTL: duration('1ms').default(DEFAULT_TUNING.ttl),
  CACHE_NULL_TTL: duration('1ms').default(DEFAULT_TUNING.nullTtl),
  CACHE_LOCK_TTL: duration('1ms').default(DEFAULT_TUNING.lockTtl),
  CACHE_STALE_IF_ERROR: duration('0s').default(DEFAULT_TUNING.staleIfError),
  CACHE_REBUILD: oneOf('logical', 'mutex').default(DEFAULT_TUNING.rebuild),
  CACHE_MEMORY: size.default(DEFAULT_TUNING.memoryBytes),
  CACHE_AUDIT: onOff.default(DEFAULT_TUNING.audit),
  CACHE_LOG_RETENTION: duration('1s').default(DEFAULT_TUNING.logRetention),
  CACHE_KEY_LOADS_PER_SECOND: integer(1, 1_000_000).default(DEFAULT_TUNING.keyLoadsPerSecond),
  CACHE_BLOOM_ERROR_RATE: setting('off, or a fraction from 0.000001 to 0.5', (text) => {
    if (text === 'off') return 0;
    return Number(text) >= 0.000_001 && Number(text) <= 0.5 ? Number(text) : undefined;
  }).default(DEFAULT_TUNING.bloomErrorRate),

  RATE_LIMIT: onOff.default(true),
  RATE_LIMIT_REQUESTS: integer(1, 2 ** 31).default(60_000),
  RATE_LIMIT_MISSING_IDS: integer(1, 2 ** 31).default(1000),
  RATE_LIMIT_WRONG_TOKENS: integer(1, 2 ** 31).default(20),
  RATE_LIMIT_CONNECTIONS: integer(1, 2 ** 31).default(100),
  RATE_LIMIT_SUBSCRIPTIONS: integer(1, 2 ** 31).default(1000),
  RATE_LIMIT_BAN: duration('1s').default(5 * 60_000),
});

export type Settings = z.output<typeof environment>;

export const SETTING_NAMES: readonly string[] = Object.keys(environment.shape);

/** An empty variable counts as unset. The message never repeats a value, since many are secrets. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const result = environment.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (!result.success)
    throw badInput(result.error.issues.map(({ path, message }) => `${path.join()} ${message}.`).join('\n'));
  if (result.data.NODE_ENV === 'production' && !result.data.DATABASE_URL) {
    throw badInput(
      'DATABASE_URL is required when NODE_ENV=production: the embedded database admits one process, and runs one statement at a time.',
    );
  }
  const token = result.data.ADMIN_TOKEN;
  if (result.data.NODE_ENV === 'production' && token && isGuessable(token)) {
    throw badInput(
      'ADMIN_TOKEN is too short or too easy to guess for NODE_ENV=production. Make one with: openssl rand -hex 24',
    );
  }
  return result.data;
}

export function tuningOf(settings: Settings): Tuning {
  return {
    ttl: settings.CACHE_TTL,
    nullTtl: settings.CACHE_NULL_TTL,
    lockTtl: settings.CACHE_LOCK_TTL,
    staleIfError: settings.CACHE_STALE_IF_ERROR,
    rebuild: settings.CACHE_REBUILD,
    memoryBytes: settings.CACHE_MEMORY,
    deadline: settings.REQUEST_DEADLINE,
    concurrency: settings.DATABASE_CONCURRENCY,
    queue: settings.DATABASE_QUEUE,
    keyLoadsPerSecond: settings.CACHE_KEY_LOADS_PER_SECOND,
    bloomErrorRate: settings.CACHE_BLOOM_ERROR_RATE,
    audit: settings.CACHE_AUDIT,
    logRetention: settings.CACHE_LOG_RETENTION,
    redisPrefix: settings.REDIS_PREFIX,
  };
}

export function geocoderOptionsOf(settings: Settings): GeocoderOptions | undefined {
  const { GEOCODER_URL: url, GEOCODER_RATE: perSecond, GEOCODER_ATTRIBUTION: credit } = settings;
  return url ? { url, perSecond, credit } : undefined;
}

export function httpOptionsOf(settings: Settings): HttpOptions {
  const limits = {
    requestsPerMinute: settings.RATE_LIMIT_REQUESTS,
    missingIdsPerMinute: settings.RATE_LIMIT_MISSING_IDS,
    wrongTokensPerMinute: settings.RATE_LIMIT_WRONG_TOKENS,
    banMs: settings.RATE_LIMIT_BAN,
  };
  const perClient = {
    connections: settings.RATE_LIMIT_CONNECTIONS,
    subscriptions: settings.RATE_LIMIT_SUBSCRIPTIONS,
  };
  return {
    adminToken: settings.ADMIN_TOKEN,
    readTokens: settings.READ_TOKENS,
    readsNeedToken: settings.READS_NEED_TOKEN ?? settings.READ_TOKENS.length > 0,
    trustProxy: settings.TRUST_PROXY,
    corsOrigins: settings.CORS_ORIGINS,
    mapTiles: settings.MAP_TILES_URL && {
      ...settings.MAP_TILES_URL,
      attribution: settings.MAP_TILES_ATTRIBUTION,
    },
    maxAge: Math.floor(settings.HTTP_MAX_AGE / 1000),
    limits: settings.RATE_LIMIT ? limits : undefined,
    live: { memoryBytes: settings.LIVE_MEMORY, perClient: settings.RATE_LIMIT ? perClient : undefined },
  };
}
