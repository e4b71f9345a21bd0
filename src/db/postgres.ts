import { drizzle } from 'drizzle-orm/postgres-js';
import postgres from 'postgres';
import { checkOptions } from '../base/options.js';
import type { AnyDb, Database, Parameter, Pool, PoolOptions, PostgresOptions } from './database.js';
import { onClient } from './instance.js';
import { withLocalSettings } from './local-settings.js';
import { readPostgresUrl } from './postgres-url.js';
import { type SessionSettings, sessionSettings, timeoutSettings } from './session-settings.js';

export function connectPostgres(url: string, given: PostgresOptions = {}): Database {
  checkOptions('A call of connectPostgres', given, ['pooled', 'directUrl', 'searchPath']);
  const { pooled, directUrl, searchPath } = given;
  const main = readPostgresUrl(url);
  const direct = directUrl ? readPostgresUrl(directUrl) : undefined;
  return {
    embedded: false,
    searchPath,
    setup: customParameters(new URLSearchParams(main.url.slice(main.url.indexOf('?')))),
    open(options) {
      const settings = sessionSettings(options, searchPath);
      return options.listen && direct
        ? openPool({ url: direct.url }, direct.pooled, options, settings)
        : openPool({ url: main.url }, pooled || main.pooled, options, settings);
    },
    lendTo: () => ({ url, options: { pooled, searchPath } }),
    close: async () => {},
  };
}

/** Those of a connection's start-up parameters that can hold a custom setting. */
export function customParameters(parameters: Iterable<[name: string, value: unknown]>): unknown[] {
  return [...parameters]
    .filter(([name, value]) => value && (name === 'options' || name.includes('.')))
    .sort();
}

/** A pool with the options of an application's own client, which may be of another version of the driver. */
export function openPostgresJsLike(like: AnyDb, parsed: object, pooled: boolean, options: PoolOptions): Pool {
  // With the first two it would share that client's state.
  const own = {
    ...parsed,
    shared: undefined,
    shared_types: undefined,
    min: 0,
    queue_timeout: 0,
  } as DriverOptions;
  return openPool({ like, own }, pooled || !own.prepare, options, timeoutSettings(options));
}

type DriverOptions = postgres.Options<Record<string, postgres.PostgresType>>;

function openPool(
  { url = '', like, own }: { url?: string; like?: AnyDb; own?: DriverOptions },
  pooled: boolean,
  { connections, timeout, listen }: PoolOptions,
  settings: SessionSettings,
): Pool {
  let listening = false;
  const client = postgres(url, {
    ...own,
    max: connections,
    prepare: !pooled,
    connect_timeout: 5,
    backoff: () => 0.1,
    // The server enforces statement_timeout. This later one is for a server that has gone silent.
    query_timeout: timeout ? timeout / 1000 + 0.5 : 0,
    cancel_timeout: 1,
    connection: {
      ...own?.connection,
      application_name: listen ? 'breakwater-follower' : 'breakwater',
      // Poolers refuse start-up parameters they do not know.
      ...(pooled ? {} : settings),
    },
    onnotice: () => {},
    onnotify: (_channel, payload) => listen?.onNotify(payload),
    onclose: () => {
      listening = false;
    },
  });

  // Drizzle also sets the client's parsers.
  const db = drizzle(withLocalSettings(client, pooled ? settings : undefined, !timeout));
  return {
    db: like ? onClient(like, db.$client) : db,
    async query<Row>(text: string, params: Parameter[] = []): Promise<Row[]> {
      // Listening on the connection that polls means one that stalls is noticed and replaced.
      if (listen && !pooled && !listening) {
        await client`listen ${client(listen.channel)}`;
        listening = true;
      }
      return client.unsafe<Row[]>(text, params, { prepare: !pooled, simple: false });
    },
    close: (graceMs = 0) => client.end({ timeout: graceMs / 1000 }),
  };
}
