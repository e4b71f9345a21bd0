import type { EventEmitter } from 'node:events';
import { inspect } from 'node:util';
import { within } from '../base/time.js';
import type { AnyDb, Parameter, Pool, PoolOptions } from './database.js';
import { outageOf } from './errors.js';
import { onClient } from './instance.js';

/** The parts of node-postgres that are used here. The application brings the package. */
interface PgClient extends EventEmitter {
  query(statement: object, params?: unknown[]): Promise<{ rows: unknown[] }>;
  connectionParameters: object;
  release(error?: Error): void;
  end(): Promise<void>;
}

interface PgPool extends EventEmitter {
  Client: new (options: object) => PgClient;
  connect(): Promise<PgClient>;
  end(): Promise<void>;
}

export interface PgSettings {
  Pool: new (options: object) => PgPool;
  options: object;
  /** The application's handlers for a new connection, which may set its search path or register types. */
  onConnect: ((client: PgClient) => void)[];
}

type Lent = Pick<PgClient, 'query' | 'release'>;

const CUT_OFF = /^(Connection terminated|Query read timeout|Client (was closed|has encountered))/;

/** What an application's pool or single client was made with. */
export async function settingsOfPg(client: object): Promise<PgSettings> {
  if ('options' in client) {
    const pool = client as PgPool & { options: object; constructor: PgSettings['Pool'] };
    const onConnect = pool.listeners('connect') as PgSettings['onConnect'];
    return { Pool: pool.constructor, options: withPassword(pool.options), onConnect };
  }
  const { default: pg } = await import('pg');
  const { connectionParameters } = client as { connectionParameters: object };
  return {
    Pool: pg.Pool as unknown as PgSettings['Pool'],
    options: withPassword(connectionParameters),
    onConnect: [],
  };
}

/** Opens one connection, to see what it starts with and which statements the application's handlers send on it. */
export async function setupOfPg({
  Pool,
  options,
  onConnect,
}: PgSettings): Promise<{ parameters: object; statements: string[] }> {
  const statements: string[] = [];
  const barrier = { text: 'select 1' };
  const pool = new Pool({ ...options, connectionTimeoutMillis: 5000, query_timeout: 5000 }).on(
    'error',
    ignore,
  );
  pool.Client = class extends pool.Client {
    override query(...args: Parameters<PgClient['query']>): ReturnType<PgClient['query']> {
      if (args[0] !== barrier) statements.push(inspect(args, { depth: 4, maxStringLength: null }));
      return super.query(...args);
    }
  };
  try {
    const client = (await pool.connect()).on('error', ignore);
    try {
      for (const handler of onConnect) handler(client);
      // A handler may send its next statement only when the last has been answered.
      for (let seen = -1; seen < statements.length; ) {
        seen = statements.length;
        await client.query(barrier);
      }
      return { parameters: client.connectionParameters, statements };
    } finally {
      client.release();
    }
  } finally {
    await pool.end();
  }
}

/** The driver hides it from a spread. */
function withPassword(options: { password?: unknown }): object {
  return { ...options, password: options.password };
}

export function openPgPool(
  like: AnyDb,
  { Pool, options, onConnect }: PgSettings,
  pooled: boolean,
  { connections, timeout, lockTimeout, listen }: PoolOptions,
): Pool {
  const pool = new Pool({
    ...options,
    max: connections,
    min: 0,
    idleTimeoutMillis: 0,
    connectionTimeoutMillis: 5000,
    // The server enforces statement_timeout. This later one is for a server that has gone silent.
    query_timeout: timeout && timeout + 500,
    application_name: listen ? 'breakwater-follower' : 'breakwater',
    // Poolers refuse start-up parameters they do not know.
    ...(pooled
      ? {}
      : {
          statement_timeout: timeout && Math.ceil(timeout),
          lock_timeout: lockTimeout && Math.ceil(lockTimeout),
        }),
  });
  const clients = new Set<PgClient>();
  // An error event that nobody hears ends the process. The statement that it concerns fails too.
  pool.on('error', ignore);
  pool.on('remove', (client) => clients.delete(client));
  pool.on('connect', (client: PgClient) => {
    clients.add(client.on('error', ignore));
    for (const handler of onConnect) handler(client);
  });

  const listening = new WeakSet<PgClient>();
  const connect = async (): Promise<Lent> => {
    const client = await pool.connect().catch((error) => Promise.reject(coded(error, 'CONNECT_TIMEOUT')));
    const lent = lend(client);
    if (listen && !pooled && !listening.has(client)) {
      listening.add(client.on('notification', ({ payload }) => listen.onNotify(payload)));
      // If the connection is broken, the statement after this says so.
      await lent.query({ text: `listen ${listen.channel}` }).catch(ignore);
    }
    return lent;
  };
  const query: Lent['query'] = async (statement, params) => {
    const client = await connect();
    return client.query(statement, params).finally(client.release);
  };
  return {
    // Drizzle gives a transaction a connection of its own only if its client is of the pool's class.
    db: onClient(like, Object.assign(Object.create(Pool.prototype), { connect, query })),
    query: async <Row>(text: string, params?: Parameter[]) => (await query({ text }, params)).rows as Row[],
    async close(graceMs = 0) {
      await within(graceMs, pool.end(), () => new Error('still running')).catch(ignore);
      for (const client of clients) client.end().catch(ignore);
    },
  };
}

/** Drizzle would keep a connection whose `begin` fails, and give back one that has gone silent. */
function lend(client: PgClient): Lent {
  let isReleased = false;
  const release = (error?: Error): void => {
    if (!isReleased) client.release(error);
    isReleased = true;
  };
  return {
    release,
    // A named statement would fail behind a pooler, and for good once a column's type has changed.
    query: (statement, params) =>
      client.query({ ...statement, name: undefined }, params).catch((error: Error) => {
        if (CUT_OFF.test(error.message)) coded(error, 'CONNECTION_CLOSED');
        if (outageOf(error) === 'interrupted') release(error);
        throw error;
      }),
  };
}

/** The driver gives its own errors no code, by which an outage is told from a fault of the statement. */
function coded(error: Error & { code?: string }, code: string): Error {
  error.code ??= code;
  return error;
}

function ignore(): void {}
