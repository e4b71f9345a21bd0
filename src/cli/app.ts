import { hostname } from 'node:os';
import { badInput } from '../base/errors.js';
import type { Logger } from '../base/log.js';
import { within } from '../base/time.js';
import { type Cache, type Database, openCache } from '../cache/index.js';
import { Catalog } from '../catalog/catalog.js';
import { Keys } from '../catalog/keys.js';
import { LongWrites, STEP_SHOPS } from '../catalog/long-writes.js';
import { loadZones } from '../catalog/opening.js';
import { startPruning } from '../catalog/pruning.js';
import { shops } from '../catalog/tables.js';
import { Geocoder } from '../geocoding/geocoder.js';
import { PositionFinder } from '../geocoding/position-finder.js';
import type { RunStatements } from '../geocoding/turns.js';
import { Executor } from '../graphql/execution/executor.js';
import { GraphqlServer } from '../graphql/graphql-server.js';
import { InternalErrors } from '../graphql/internal-errors.js';
import { opaqueIds, plainIds } from '../graphql/public-ids.js';
import { hintsFor } from '../graphql/resolvers.js';
import { schema } from '../graphql/schema.js';
import { GraphqlEndpoint } from '../http/graphql-endpoint.js';
import { Gate } from '../http/limits/gate.js';
import { Metrics } from '../http/metrics.js';
import { Pages } from '../http/pages.js';
import { ResponseCache } from '../http/response-cache.js';
import { HttpServer } from '../http/server.js';
import { Monitor } from '../http/status/monitor.js';
import { StatusRoutes } from '../http/status/status-routes.js';
import { TransferRoutes } from '../http/transfer/transfer-routes.js';
import { WebSocketEndpoint } from '../http/websocket/endpoint.js';
import { LiveQueries } from '../live/live-queries.js';
import { Runner } from '../live/runner.js';
import { loadRegions } from '../places/lands.js';
import { BYTES_PER_SHOP, roomProblem } from '../search/index/shop-index.js';
import { Searches } from '../search/searches.js';
import { JobRunner } from '../transfer/jobs/job-runner.js';
import { geocoderOptionsOf, httpOptionsOf, type Settings, tuningOf } from './settings.js';

/** What responses may take in addition to `CACHE_MEMORY`, as a share of it. */
const RESPONSE_SHARE = 1 / 6;
/** A small catalogue's Bloom filter and index are ready for the first request. A large one's are finished while lookups are served. */
const BUILD_PATIENCE_MS = 500;
/** A step of `findPositions` is one write, which has a deadline. */
const POSITIONS_PER_STEP = 1000;

export interface App {
  url: string;
  cache: Cache;
  internalErrors: InternalErrors;
  /** Drains, then closes all that it opened. */
  stop(): Promise<void>;
}

/** Wires one node together and serves it. The database must be migrated. */
export async function startApp(settings: Settings, database: Database, logger: Logger): Promise<App> {
  const options = httpOptionsOf(settings);
  const pages = new Pages(options.mapTiles);
  const metrics = new Metrics();
  const nodeName = `${hostname()}:${process.pid}`;
  const cache = await openCache({
    ...tuningOf(settings),
    database,
    redisUrl: settings.REDIS_URL,
    nodeName,
    logger,
  });
  const catalog = new Catalog(cache);
  const searches = await openSearches(settings, cache, catalog).catch(async (error: unknown) => {
    await cache.close();
    throw error;
  });
  const keys = new Keys(cache);
  const gate = new Gate(options, keys, cache.redis, logger);
  const internalErrors = new InternalErrors(logger);
  const monitor = new Monitor(
    { name: nodeName, cache, metrics, internalErrors, bans: gate.bans },
    database,
    logger,
  );
  const geocoding = geocoderOptionsOf(settings);
  const upkeep: RunStatements = (work) => cache.upkeep(work);
  const geocoder = geocoding && new Geocoder(geocoding, upkeep, cache.redis, logger);
  const services = {
    geocoder,
    positions: new PositionFinder(
      geocoder,
      upkeep,
      (work) => cache.write(work),
      database.embedded ? STEP_SHOPS.embedded : POSITIONS_PER_STEP,
    ),
    cache,
    catalog,
    longWrites: new LongWrites(database, cache),
    searches,
    keys,
    bans: monitor.bans,
    ids: settings.ID_SECRET ? opaqueIds(settings.ID_SECRET) : plainIds,
    publicAttributes: settings.PUBLIC_ATTRIBUTES,
  };
  const responses = new ResponseCache(cache, Math.ceil(settings.CACHE_MEMORY * RESPONSE_SHARE));

  const executor = new Executor(schema, hintsFor(services.ids));
  const graphqlServer = await GraphqlServer.start(executor, logger, internalErrors);
  const graphql = new GraphqlEndpoint(
    graphqlServer,
    services,
    gate,
    responses,
    metrics,
    options,
    internalErrors,
  );
  const runner = new Runner(
    graphqlServer,
    services,
    (client, job) => server.connections.lendMemory(client, job),
    internalErrors,
  );
  const live = new LiveQueries(runner, services, (error) => internalErrors.report(error));
  const webSockets = new WebSocketEndpoint(live, gate, cache.changes, options, internalErrors);
  const status = new StatusRoutes(monitor, gate, metrics);
  const transfer = new TransferRoutes(new JobRunner(database, cache, logger), gate, settings.UPLOAD_LIMIT);
  const server: HttpServer = new HttpServer(
    {
      graphql,
      webSockets,
      pages,
      status,
      transfer,
      gate,
      cache,
      isLoaded: () => searches?.isLoaded ?? true,
      corsOrigins: options.corsOrigins,
    },
    internalErrors,
  );
  metrics.watch({ cache, responses, internalErrors, server, bans: gate.bans, webSockets });
  const stopPruning = startPruning(cache, settings.HISTORY_RETENTION, database.embedded, logger);
  const close = async (): Promise<void> => {
    stopPruning();
    gate.stop();
    await graphqlServer.stop();
    await monitor.stop();
    await cache.close();
  };

  loadZones();
  if (searches) loadRegions();
  const built = Promise.all([cache.filtersBuilt(), searches?.loaded()]);
  await within(BUILD_PATIENCE_MS, built, () => new Error('still building')).catch(() => {});
  const url = await server.listen(settings.HOST, settings.PORT).catch(async (error: Error) => {
    await close();
    throw badInput(`Cannot listen on HOST ${settings.HOST} and PORT ${settings.PORT}: ${error.message}`);
  });
  monitor.start(url);
  const stop = async (): Promise<void> => {
    const notice = settings.SHUTDOWN_NOTICE;
    await Promise.all([server.drain(notice), transfer.drain(notice + settings.REQUEST_DEADLINE)]);
    await close();
  };
  return { url, cache, internalErrors, stop };
}

async function openSearches(
  settings: Settings,
  cache: Cache,
  catalog: Catalog,
): Promise<Searches | undefined> {
  if (!settings.SEARCH) return undefined;
  const maxShops = Math.floor(settings.SEARCH_MEMORY / BYTES_PER_SHOP);
  // If they cannot be counted now, the index counts them when it loads.
  const problem = roomProblem(await cache.upkeep((db) => db.$count(shops)).catch(() => 0), maxShops);
  if (problem) throw badInput(problem);
  return new Searches(cache, catalog, { publicAttributes: settings.PUBLIC_ATTRIBUTES, maxShops });
}
