import { hostname } from 'node:os';
import type { PgTable } from 'drizzle-orm/pg-core';
import { latencyHistogram } from '../base/latency-histogram.js';
import type { Logger } from '../base/log.js';
import { type MetricRegistry, MetricSet } from '../base/metric-set.js';
import { checkOptions } from '../base/options.js';
import type { AnyDb, Database, Db } from '../db/database.js';
import { RedisLink } from '../redis/link.js';
import { Auditor } from './auditor.js';
import { Filters } from './bloom/filters.js';
import { ChangeLog } from './freshness/change-log.js';
import { Changes } from './freshness/changes.js';
import { Follower } from './freshness/follower.js';
import { Lease } from './freshness/lease.js';
import { LogConnection } from './freshness/log-connection.js';
import { readSession, type Session } from './freshness/session.js';
import { liveNodes, logChange, type NodeStatus } from './freshness/statements.js';
import { WatchedTable } from './freshness/watched-table.js';
import { EVERYTHING } from './keys.js';
import { addCacheMetrics } from './metrics.js';
import { type CacheOptions, LEASE_MS, type Tuning } from './options.js';
import { HotKeys } from './read/hot-keys.js';
import { ReadPath } from './read/read-path.js';
import { type ReadOptions, type ReadServices, Reads, useIfCurrent } from './read/reads.js';
import type { Receipt } from './read/receipt.js';
import { Recording } from './read/recording.js';
import type { AnySource } from './read/source.js';
import { NO_CLIENT, Shield } from './shield/shield.js';
import { Analyst } from './statements/analyst.js';
import { Stats } from './stats.js';
import type { CacheStatus } from './status.js';
import { CachedTable, type LoaderResults } from './tables/cached-table.js';
import { type Declaration, declarationsIn, type TableOptions, type Tables } from './tables/declaration.js';
import { rowSource } from './tables/row-sources.js';
import { track } from './tables/tracking.js';
import { startUpkeep } from './upkeep.js';
import { type RunQuery, View, type ViewContent, type ViewServices } from './view.js';
import { type WrapOptions, Wrapper } from './wrap/wrapper.js';
import { Writer } from './writer.js';

/** Without `debug`, which the console would print. */
const CONSOLE: Logger = {
  info: (...args) => console.info(...args),
  warn: (...args) => console.warn(...args),
  error: (...args) => console.error(...args),
};

const READ_OPTIONS: (keyof ReadOptions)[] = ['deadline', 'cachedOnly', 'client'];

/** The cache of a table that is declared with these options. */
type CachedWith<T extends PgTable, Options, Instance> = CachedTable<
  Readonly<T['$inferSelect']>,
  LoaderResults<Readonly<T['$inferSelect']>, Options>,
  Instance
>;

export type CachedTables<Declared extends Tables, Instance = Db> = {
  [Label in keyof Declared]: Declared[Label] extends PgTable
    ? CachedWith<Declared[Label], unknown, Instance>
    : CachedWith<(Declared[Label] & Declaration)['table'], Declared[Label], Instance>;
};

/** The cache in one process, which is one node. `Instance` is the Drizzle instance that queries and writes are given. */
export class Cache<Instance = Db> {
  readonly stats: Readonly<Stats>;
  /** @internal The Redis connection with its timeouts and breakers, for other shared state. */
  readonly redis: RedisLink | undefined;
  /** @internal */
  readonly changes: Changes;
  /** The rows of each table, by its name. */
  private readonly sources = new Map<string, AnySource>();
  private readonly watched = new Map<string, WatchedTable>();
  private readonly wrapper: Wrapper;
  private readonly views: View[] = [];
  private readonly viewing: ViewServices;
  private readonly shield: Shield;
  private readonly lease: Lease;
  private readonly follower: Follower;
  private readonly filters: Filters;
  private readonly reading: ReadServices;
  private readonly writer: Writer;
  private readonly writeWaits = latencyHistogram(
    'breakwater_write_wait_seconds',
    'Time a write waited for the other nodes.',
  );
  private readonly stopUpkeep: () => void;
  /** Known once it has connected, which is before any table is declared. */
  private session!: Session;

  /** @internal Wires the parts together. Each is given only the parts that it uses. */
  constructor(
    private readonly database: Database,
    readonly tuning: Readonly<Tuning>,
    { redisUrl, nodeName = `${hostname()}:${process.pid}`, logger = CONSOLE, onWriteWait }: CacheOptions,
  ) {
    const { embedded } = database;
    const stats = new Stats();
    const redis = redisUrl ? new RedisLink(redisUrl, tuning.redisPrefix, stats, logger) : undefined;
    const shield = new Shield(database, tuning, stats);
    const lease = new Lease(embedded, tuning.staleIfError);
    const connection = new LogConnection(
      database,
      () => shield.connectedPool(),
      (payload) => void follower.onNotify(payload),
    );
    const follower: Follower = new Follower(
      new ChangeLog(connection, nodeName, database.searchPath),
      lease,
      logger,
      {
        onChange: (stamp, change) => {
          filters.apply(stamp, change);
          for (const view of this.views) view.apply(stamp, change);
          this.changes.announce(change);
        },
        onNewEpoch() {
          stats.identityChanges++;
          shield.reopen();
        },
      },
    );

    const services = { follower, shield, redis, tuning, stats };
    const filters: Filters = new Filters(services, database, logger);
    const path = new ReadPath(services, lease, filters, logger);
    const analyst = new Analyst(follower);
    const hotKeys = new HotKeys();
    const writer = new Writer(shield, follower, lease, {
      deadline: tuning.deadline,
      embedded,
      onWriteWait: (ms) => {
        this.writeWaits.observe(ms / 1000);
        onWriteWait?.(ms);
      },
    });
    const auditor = new Auditor(path, writer, services, logger);

    this.stats = stats;
    this.redis = redis;
    this.changes = new Changes(follower, lease);
    this.shield = shield;
    this.lease = lease;
    this.follower = follower;
    this.filters = filters;
    this.writer = writer;
    this.viewing = { follower, lease, shield, logger };
    this.reading = { path, analyst, floors: follower.floors, lease, hotKeys, stats, tuning };
    this.wrapper = new Wrapper({
      database,
      services,
      reading: this.reading,
      settler: this,
      logger,
      watch: (declaration) => this.watch(declaration.table, declaration),
    });
    const checkVersions = (): Promise<void> =>
      analyst.checkVersions(
        (work) => this.upkeep(work),
        () => this.purge(),
      );
    this.stopUpkeep = startUpkeep(
      {
        tables: this.sources,
        path,
        filters,
        hotKeys,
        auditor,
        checkVersions,
        shield,
        lease,
        tuning,
        embedded,
      },
      logger,
    );
  }

  /** @internal */
  async connect(): Promise<void> {
    // A first connection can be too slow for the follower's timeout, so it gets a second chance.
    await Promise.all([this.follower.sync().catch(() => this.follower.sync()), this.redis?.ready()]);
    this.session = await this.upkeep((db) => readSession(db, this.database.setup));
  }

  /**
   * `db` with its reads of `tables` cached, and with writes and transactions that resolve once they are settled.
   * It is cheap enough to call for each request.
   */
  wrap<Wrapped extends AnyDb>(db: Wrapped, tables: Tables, options: WrapOptions = {}): Wrapped {
    return this.wrapper.wrap(db, tables, options);
  }

  /** Caches the tables that `install` was given. */
  tables<const Declared extends Tables>(tables: Declared): CachedTables<Declared, Instance> {
    const cached = declarationsIn(tables).map(([label, each]) => [label, this.table(each.table, each)]);
    return Object.fromEntries(cached);
  }

  /** The same for one table. */
  table<T extends PgTable, const Options extends TableOptions = TableOptions>(
    table: T,
    options?: Options,
  ): CachedWith<T, Options, Instance> {
    const { bloom = true, packed = false }: TableOptions = options ?? {};
    const watched = this.watch(table, options ?? {});
    if (watched.hasLoaders) throw nameTaken(watched.name);
    const source = rowSource<T['$inferSelect']>(table, watched, packed);
    this.sources.set(watched.name, source);
    watched.hasLoaders = true;
    if (bloom) this.filters.add(table, watched);
    return new CachedTable(table, source, this.reading, this.writer);
  }

  /** Keeps a structure in memory current with one of this cache's tables. `create` is given the way to read it. */
  view<Content extends ViewContent>(
    table: Pick<CachedTable<object>, 'purge'>,
    create: (run: RunQuery) => Content,
  ): View<Content> {
    const view = new View((table as CachedTable<object>).watched, create, this.viewing);
    this.views.push(view);
    return view;
  }

  /** Call it after a commit. It resolves once no node can serve data older than what had committed by then. */
  settle(): Promise<void> {
    return this.writer.settle();
  }

  /** Begins the reads of one request. */
  reads(options: ReadOptions = {}): Reads {
    checkOptions('A call of reads', options, READ_OPTIONS);
    return new Reads(this.reading, options);
  }

  /** Begins to collect a receipt from loaders, wrapped instances and `reads`, with nothing passed down to them. */
  record(): Recording {
    return new Recording(this.follower.floors);
  }

  /** Whether a result that was built under `receipt` may still be served. */
  isCurrent(receipt: Receipt): boolean {
    return this.lease.isHeld && useIfCurrent(this.reading, receipt, Date.now());
  }

  /** Runs any statements or transaction, and resolves once no node can serve data older than them. */
  write<T>(work: (db: Instance) => PromiseLike<T>, deadline?: number): Promise<T> {
    return this.writer.write({ work: (db) => work(db as Instance), deadline });
  }

  /** Drops everything from every tier on every node. */
  purge(deadline?: number): Promise<void> {
    return this.writer.write({ work: (db) => logChange(db, [EVERYTHING]), deadline });
  }

  /** Resolves when the Bloom filters are in use. Until then every id passes them. */
  filtersBuilt(): Promise<void> {
    return this.filters.built();
  }

  status(): CacheStatus {
    const { lease, redis } = this;
    const { memory } = this.reading.path;
    return {
      ready: lease.allowsReads,
      holdsLease: lease.isHeld,
      followerLag: LEASE_MS - lease.left(),
      applied: this.follower.progress.seq,
      memory: { entries: memory.entries, bytes: memory.bytes },
      bloomBytes: this.filters.bytes(),
      inFlight: this.shield.inFlight(),
      redis: redis && { connected: redis.connected, healthy: redis.healthy, breaker: redis.breaker },
      hotKeys: this.reading.hotKeys.list(),
    };
  }

  /** Adds the cache's Prometheus metrics to a registry of prom-client. */
  registerMetrics(registry: MetricRegistry): void {
    const metrics = new MetricSet(registry);
    metrics.add(this.writeWaits);
    addCacheMetrics(metrics, this);
  }

  nodes(): Promise<NodeStatus[]> {
    return this.upkeep(liveNodes);
  }

  /** @internal Runs background work, which takes no connection from a request. */
  upkeep<T>(work: (db: Db) => PromiseLike<T>): Promise<T> {
    return this.shield.run('upkeep', NO_CLIENT, work);
  }

  async close(): Promise<void> {
    this.stopUpkeep();
    for (const view of this.views) view.stop();
    await Promise.all([this.filters.stop(), this.follower.stop()]);
    await this.shield.close();
    this.redis?.close();
  }

  /** Loaders and wrapped instances share a table that they declare alike. */
  private watch(table: PgTable, options: TableOptions): WatchedTable {
    const tracked = track(table, options, this.database.casing);
    const known = this.watched.get(tracked.name);
    if (known && known.tracked.fingerprint !== tracked.fingerprint) throw nameTaken(tracked.name);
    if (known) return known;
    const watched = new WatchedTable(tracked, this.session);
    this.watched.set(watched.name, watched);
    this.follower.watch(watched);
    return watched;
  }
}

function nameTaken(name: string): TypeError {
  return new TypeError(
    `This cache already has a table named "${name}". Give the other one its own name, and install it under that.`,
  );
}
