import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Db } from '../../db/database.js';
import { describeError, sqlState } from '../../db/errors.js';
import { driverRowsOf, type Statement } from '../../db/instance.js';
import type { OneOf } from '../freshness/floors.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import { MAX_HASHED_LENGTH } from '../keys.js';
import type { Entry } from '../read/entry.js';
import { type ReadServices, Reads } from '../read/reads.js';
import { Recording } from '../read/recording.js';
import type { Source } from '../read/source.js';
import type { Services } from '../services.js';
import type { Viewpoint } from '../statements/analyst.js';
import { hasClockWord, type Probe, probesOf } from '../statements/probes.js';
import type { TableRead } from '../statements/statement-reads.js';
import { deepCopy } from '../tables/sharing.js';
import { decode, encode } from '../tables/value-codec.js';
import { Bypass, obstacleIn } from './bypass.js';
import type { Identity } from './identity.js';
import { dependencyOf, type Inputs } from './narrowing.js';
import { type LocalSettings, withSettings } from './settings.js';

/** As JSON. A larger result would push out hundreds of others, and hold up Redis. */
const MAX_RESULT_BYTES = 2 ** 20;
const MAX_PLAN_BYTES = 8_000_000;
/** How long a statement is left to Postgres after it could not be analysed, or passed the deadline. */
const RETRY_MS = 60_000;
const QUERY_CANCELED = '57014';
const NAME_LENGTH = 22;
export const MAY_BE_A_READ = /^[\s(]*(select|with|values|table)\b/i;

export type Rows = unknown[][];

/** The rows as the driver gave them, or why they are not kept. */
type Result = Rows | 'large' | 'type';

/** How the results of one statement are cached. */
interface Plan {
  /** Starts the id of each of them. */
  readonly name: string;
  readonly text: string;
  readonly probe: Probe;
  readonly source: Source<Result>;
  readonly dependencies: readonly ((inputs: Inputs) => OneOf)[];
}

/** A caller's settings, and the same as they stand in an id. */
export interface Caller {
  readonly settings: LocalSettings;
  readonly encoded: string;
}

/** Reads statements through the cache, for one role and one list of tables. */
export class Reader {
  private readonly plans = new LRUCache<string, Plan | Bypass>({
    maxSize: MAX_PLAN_BYTES,
    sizeCalculation: (_, text) => 4 * text.length + 1000,
    dispose: (plan) => plan instanceof Bypass || this.byName.delete(plan.name),
  });
  private readonly byName = new Map<string, Plan>();
  /** One for each combination of tables, since memory has a store for each. */
  private readonly sources = new Map<string, Source<Result>>();
  private identity: Promise<Identity> | undefined;
  private plannedAsOf = 0;

  constructor(
    private readonly tables: readonly WatchedTable[],
    private readonly identify: () => Promise<Identity>,
    private readonly services: Services,
    private readonly reading: ReadServices,
  ) {}

  /** The caller owns the rows. A memory hit is returned without a promise. It never fails: Postgres is asked instead. */
  read({ sql: text, params }: Statement, caller: Caller): Rows | Bypass | Promise<Rows | Bypass> {
    let inputs: string;
    try {
      inputs = `${caller.encoded}\n${encode(params)}`;
    } catch {
      return new Bypass('type', 'a parameter is an instance of a class', false);
    }
    if (inputs.length > MAX_HASHED_LENGTH) return new Bypass('large', 'its parameters', false);
    const plan = this.knownPlan(text);
    if (plan instanceof Bypass) return plan;
    const entry =
      plan &&
      this.reading.lease.isHeld &&
      this.reading.path.peek(plan.source, plan.name + inputs, Date.now());
    if (entry) return this.use(plan, entry);
    return this.load(text, params, inputs).catch((error) => this.failure(text, error));
  }

  /** Whether a statement is known to write nothing. */
  async isHarmless(text: string): Promise<boolean> {
    const plan = await this.planOf(text).catch((error) => this.failure(text, error));
    return !(plan instanceof Bypass) || plan.isHarmless;
  }

  private knownPlan(text: string): Plan | Bypass | undefined {
    const { schemaChanges } = this.services.follower;
    if (this.plannedAsOf !== schemaChanges) {
      this.plannedAsOf = schemaChanges;
      this.plans.clear();
      this.identity = undefined;
    }
    return this.plans.get(text);
  }

  private async load(text: string, params: unknown[], inputs: string): Promise<Rows | Bypass> {
    const { follower } = this.services;
    const plan = await this.planOf(text);
    if (plan instanceof Bypass) return plan;
    const asOf = this.plannedAsOf;
    if (plan.probe.spoilt.length > 0 || hasClockWord(params)) {
      const spoilt = probesOf(text, params).flatMap((probe) => probe.spoilt);
      const viewpoint = this.viewpointOf(await this.identified());
      if (await this.reading.analyst.isClockWordUsed(spoilt, viewpoint)) return new Bypass('clock');
    }
    // Statements take turns as clients do, so a slow one cannot hold up the others.
    const reads = new Reads(this.reading, { client: plan.name });
    const [outcome] = await reads.readBatch(plan.source, [plan.name + inputs]);
    // The plan may lack what a new policy or view reads.
    if (follower.schemaChanges !== asOf) return new Bypass('altered');
    if (outcome instanceof Error) throw outcome;
    return this.use(plan, outcome as Entry);
  }

  private use({ source }: Plan, entry: Entry): Rows | Bypass {
    const result = entry.value as Result;
    if (typeof result === 'string') return new Bypass(result);
    Recording.current(this.reading.floors)?.add(source, entry);
    return deepCopy(result);
  }

  private failure(text: string, error: unknown): Bypass {
    const known = this.plans.peek(text);
    const isHarmless = known instanceof Bypass ? known.isHarmless : known !== undefined;
    const isSlow = sqlState((error as Error).cause) === QUERY_CANCELED;
    const bypass = new Bypass(isSlow ? 'slow' : 'unavailable', describeError(error), isHarmless);
    if (isSlow) this.plans.set(text, bypass, { ttl: RETRY_MS });
    return bypass;
  }

  private async planOf(text: string): Promise<Plan | Bypass> {
    const { follower } = this.services;
    if (this.tables.some(({ signature }) => signature === undefined)) await follower.sync();
    for (;;) {
      const known = this.knownPlan(text);
      if (known) return known;
      const asOf = this.plannedAsOf;
      const plan = await this.newPlan(text);
      if (follower.schemaChanges !== asOf || this.plans.has(text)) continue;
      this.plans.set(text, plan, { ttl: plan instanceof Bypass && plan.reason === 'unknown' ? RETRY_MS : 0 });
      if (plan instanceof Bypass) return plan;
      if (!this.plans.has(text)) return new Bypass('large', 'the statement itself');
      this.byName.set(plan.name, plan);
      return plan;
    }
  }

  private async newPlan(text: string): Promise<Plan | Bypass> {
    const [probe, another] = probesOf(text, []);
    if (!probe || another || !MAY_BE_A_READ.test(probe.statement)) return new Bypass('write', '', false);
    const identity = await this.identified();
    const viewpoint = this.viewpointOf(identity);
    const reads = await this.reading.analyst.readsOf(probe.statement, viewpoint);
    if (reads instanceof Error) {
      this.reading.analyst.forget(probe.statement, viewpoint);
      return new Bypass('unknown', describeError(reads), false);
    }
    const obstacle = obstacleIn(reads);
    if (obstacle) return obstacle;

    const tableOf = ({ table }: TableRead): WatchedTable =>
      this.tables.find(({ tracked }) => tracked.relation === table.declaredAs) as WatchedTable;
    const tables = this.tables.filter((table) => reads.tables.some((read) => tableOf(read) === table));
    const problem = tables.find(({ problem }) => problem !== undefined)?.problem;
    if (problem) return new Bypass('triggers', problem);
    const usesRedis = reads.tables.every((read) =>
      tableOf(read).tracked.mayReachRedis(read.columns.map(({ name }) => name)),
    );
    return {
      name: hash('sha256', reads.fingerprint + text, 'base64url').slice(0, NAME_LENGTH),
      text,
      probe,
      source: this.sourceOf(tables, usesRedis, identity),
      dependencies: reads.tables.map((read) => dependencyOf(read, tableOf(read).tracked)),
    };
  }

  private identified(): Promise<Identity> {
    this.identity ??= this.identify().catch((error) => {
      this.identity = undefined;
      throw error;
    });
    return this.identity;
  }

  private viewpointOf({ role, path }: Identity): Viewpoint {
    const relations = this.tables.map(({ tracked }) => tracked.relation);
    return {
      relations,
      role,
      path,
      run: (work) => this.services.shield.run('search', { client: 'analysis' }, work),
    };
  }

  private sourceOf(
    tables: WatchedTable[],
    usesRedis: boolean,
    { fingerprint, database }: Identity,
  ): Source<Result> {
    const name = `${tables.map((table) => table.name).join('+')}.${usesRedis ? 'sql' : 'private'}.${fingerprint}`;
    const source: Source<Result> = this.sources.get(name) ?? {
      name,
      shape: fingerprint,
      table: tables[0] as WatchedTable,
      otherTables: tables.slice(1),
      database,
      usesRedis,
      hidesIds: true,
      lane: 'search',
      maxBatch: 1,
      dependenciesOf: (id) => this.dependenciesOf(id),
      load: async (db, [id = '']) => new Map([[id, await this.fetch(db, id)]]),
      toJson: (json) => json as string,
      fromJson: (json) => decode(json) as Result,
      // Each row is an array, and each value at least a slot in it.
      bytesOf: (_, json) => 2 * json.length + 100,
    };
    this.sources.set(name, source);
    return source;
  }

  private dependenciesOf(id: string): (string | OneOf)[] {
    const { plan, settings, params } = this.parse(id);
    const valuesOf = (parameter: number): unknown[] =>
      plan.probe.parameters[parameter]?.map((place) => params[place]) ?? [undefined];
    return plan.dependencies.flatMap((dependency): readonly (string | OneOf)[] => {
      const ways = dependency({ valuesOf, settings });
      return ways.length === 1 ? ways.flat() : [ways];
    });
  }

  private async fetch(db: Db, id: string): Promise<string> {
    const { plan, settings, params } = this.parse(id);
    const rows = await withSettings(db, settings, (tx) => driverRowsOf(tx, { sql: plan.text, params }));
    try {
      const json = encode(rows);
      return json.length > MAX_RESULT_BYTES ? encode('large') : json;
    } catch {
      return encode('type');
    }
  }

  /** JSON holds no raw line break. */
  private parse(id: string): { plan: Plan; settings: LocalSettings; params: unknown[] } {
    const plan = this.byName.get(id.slice(0, NAME_LENGTH));
    if (!plan) throw new Error('The statement has been forgotten.');
    const [settings, params] = id.slice(NAME_LENGTH).split('\n').map(decode);
    return { plan, settings: settings as LocalSettings, params: params as unknown[] };
  }
}
