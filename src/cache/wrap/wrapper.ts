import { LRUCache } from 'lru-cache';
import type { Logger } from '../../base/log.js';
import { checkOptions } from '../../base/options.js';
import { adopt, driverOf, primaryOf } from '../../db/adopt.js';
import type { AnyDb, Database } from '../../db/database.js';
import { dialectOf, onClient, onSession, sessionOf } from '../../db/instance.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import type { ReadServices } from '../read/reads.js';
import type { Services } from '../services.js';
import { type Declaration, declarationsIn, type Tables } from '../tables/declaration.js';
import type { Bypass } from './bypass.js';
import { rememberingDialect } from './dialect.js';
import { IDENTIFYING, identify } from './identity.js';
import { Reader } from './reader.js';
import { type SessionParts, WrappedSession } from './session.js';
import { type LocalSettings, localSettingsOf, type Settings } from './settings.js';
import type { Settler } from './writes.js';

export interface WrapOptions {
  /** They hold for each statement of the instance, and its results are cached apart from those under other settings. */
  settings?: Settings;
}

/** What `wrap` needs of its cache. */
export interface WrapperParts {
  readonly database: Database;
  readonly services: Services;
  readonly reading: ReadServices;
  readonly settler: Settler;
  readonly logger: Logger;
  watch(declaration: Declaration): WatchedTable;
}

const MAX_READERS = 1000;

/** The application's pool, and the way to connections like its own. */
interface Client {
  readonly driver: string;
  database: Promise<Database> | undefined;
  /** By tables and identifying settings. */
  readonly readers: LRUCache<string, Reader>;
}

/** Makes wrapped instances. All that takes time is done once, so that each request can have its own. */
export class Wrapper {
  private readonly lists = new WeakMap<Tables, { name: string; tables: WatchedTable[] }>();
  private readonly clients = new WeakMap<object, Client>();
  private readonly instances = new WeakMap<AnyDb, SessionParts>();
  /** The problems that have been logged as warnings. */
  private readonly reported = new LRUCache<string, true>({ max: 100 });

  constructor(private readonly parts: WrapperParts) {}

  wrap<Instance extends AnyDb>(given: Instance, tables: Tables, options: WrapOptions): Instance {
    checkOptions('A call of wrap', options, ['settings']);
    const db = primaryOf(given);
    const { $client } = db as { $client?: object };
    const client = this.clientOf($client);
    const inner: unknown = sessionOf(db);
    const isWrapped = inner instanceof WrappedSession;
    const settings = localSettingsOf({ ...(isWrapped && inner.caller.settings), ...options.settings });
    const parts = this.partsOf(isWrapped ? inner.parts.plain : db, $client);
    const reader = this.readerOf(client, parts.plain, tables, settings);
    const session = new WrappedSession(parts, reader, { settings, encoded: JSON.stringify(settings) });
    return Object.assign(onSession(parts.plain, session, parts.dialect), { $client }) as unknown as Instance;
  }

  private clientOf(pool: object | undefined): Client {
    let client = pool && this.clients.get(pool);
    if (client) return client;
    const driver = driverOf(pool);
    // On a single connection, the settings and transactions of two callers would mix.
    if (!pool || !driver || (driver === 'node-postgres' && !('totalCount' in pool)))
      throw new TypeError('"wrap" takes a Drizzle instance on postgres.js, or on a pool of node-postgres.');
    const { database } = this.parts;
    const own = database.adopted === pool ? Promise.resolve(database) : undefined;
    client = { driver, database: own, readers: new LRUCache({ max: MAX_READERS }) };
    this.clients.set(pool, client);
    return client;
  }

  private partsOf(db: AnyDb, $client: unknown): SessionParts {
    let parts = this.instances.get(db);
    if (!parts) {
      const plain = Object.assign(onClient(db, $client), { $client });
      parts = {
        plain,
        dialect: rememberingDialect(dialectOf(db)),
        settler: this.parts.settler,
        onBypass: (bypass, text) => this.report(bypass, text),
      };
      this.instances.set(db, parts).set(plain, parts);
    }
    return parts;
  }

  private readerOf(client: Client, db: AnyDb, declared: Tables, settings: LocalSettings): Reader {
    const { services, reading } = this.parts;
    const { name, tables } = this.listOf(declared);
    const identifying = Object.entries(settings).filter(([setting]) => IDENTIFYING.includes(setting));
    const key = name + JSON.stringify(identifying);
    let reader = client.readers.get(key);
    if (!reader) {
      const identity = async (): ReturnType<typeof identify> => {
        client.database ??= adopt(db).catch((error) => {
          client.database = undefined;
          throw error;
        });
        return identify(
          services.shield,
          await client.database,
          client.driver,
          Object.fromEntries(identifying),
        );
      };
      reader = new Reader(tables, identity, services, reading);
      client.readers.set(key, reader);
    }
    return reader;
  }

  private listOf(declared: Tables): { name: string; tables: WatchedTable[] } {
    let list = this.lists.get(declared);
    if (!list) {
      const tables = declarationsIn(declared)
        .map(([, declaration]) => this.parts.watch(declaration).forStatements)
        .sort((a, b) => (a.name < b.name ? -1 : 1));
      list = { name: tables.map(({ name }) => name).join(), tables };
      this.lists.set(declared, list);
    }
    return list;
  }

  /** A statement's text holds no parameter's value, so it is safe to log. */
  private report({ reason, detail }: Bypass, statement: string): void {
    const { services, logger } = this.parts;
    services.stats.bypasses[reason]++;
    const isFault = reason === 'unknown' || reason === 'unavailable';
    if (isFault && !this.reported.has(detail)) {
      this.reported.set(detail, true);
      logger.warn({ reason, detail, statement }, 'a read was not cached');
    } else logger.debug?.({ reason, detail, statement }, 'a read was not cached');
  }
}
