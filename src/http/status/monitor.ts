import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { unavailable } from '../../base/errors.js';
import type { Logger } from '../../base/log.js';
import { repeat } from '../../base/time.js';
import type { Database } from '../../db/database.js';
import { describeError, outageOf } from '../../db/errors.js';
import { AllBans } from './all-bans.js';
import { figuresOf } from './figures.js';
import type { NodeOverview, Overview } from './overview.js';
import { oneAtATime, type Peer, Peers, patiently, SILENT_MS } from './peers.js';
import { type Reported, Reporter } from './report.js';
import { ReportTable } from './report-table.js';

const PRUNE_MS = 60_000;
/** A timer may fire a little early, and a sample must fall in the second that it was meant for. */
const TIMER_MARGIN_MS = 5;

/** Samples this node every second, shares its report, and gives an overview of all nodes. */
export class Monitor {
  readonly bans: AllBans;
  readonly reporter: Reporter;
  private readonly id = randomUUID();
  /** The embedded database has one node, so there is nothing to share. */
  private readonly table: ReportTable | undefined;
  private readonly peers: Peers;
  private readonly stopPruning: () => void;
  private readonly share = oneAtATime(() => this.shareOnce());
  private readonly readRegistry = oneAtATime(() => this.node.cache.nodes());
  private sharing: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private startedAt = 0;
  private hasReplaced = false;
  private hasStopped = false;
  private hasWarned = false;

  constructor(
    private readonly node: Reported,
    database: Database,
    private readonly logger: Logger,
  ) {
    if (!database.embedded)
      this.table = new ReportTable(database, this.id, () => node.cache.stats.identityChanges);
    this.reporter = new Reporter(node);
    this.peers = new Peers(this.table);
    this.bans = new AllBans(node, this.peers, this.table);
    this.stopPruning = repeat(
      PRUNE_MS,
      () => this.table?.prune(),
      (error) => this.warn(error),
    );
  }

  /** Call it once the node serves. */
  start(url: string): void {
    this.startedAt = performance.now();
    this.reporter.place = `${hostname()} ${url}`;
    const tick = (): void => {
      this.sharing = this.reporter.sample().then(this.share);
      this.timer = setTimeout(tick, 1000 - (performance.now() % 1000) + TIMER_MARGIN_MS).unref();
    };
    tick();
  }

  /** Call it after the last request, which the last report then counts. */
  async stop(): Promise<void> {
    this.hasStopped = true;
    this.stopPruning();
    clearTimeout(this.timer);
    await this.reporter.sample();
    if (this.sharing) await patiently(this.sharing.then(this.share));
    await this.table?.close();
  }

  async overview(): Promise<Overview> {
    const mayLag = this.table && this.node.cache.status().holdsLease;
    const [{ peers, isCurrent }, registry] = await Promise.all([
      this.peers.list(),
      mayLag ? patiently(this.readRegistry()) : undefined,
    ]);
    const own: Peer = { id: this.id, state: 'live', age: 0, report: this.reporter.report(false) };
    const nodes = [own, ...peers].map((peer): NodeOverview => {
      const { id, state, age, report } = peer;
      const { name } = report;
      const progress = state === 'live' ? registry?.find((each) => each.name === name) : undefined;
      const health = { ...report.health, applied: progress?.applied ?? report.health.applied };
      return { id, name, state, age, behind: progress?.behind ?? null, health, figures: figuresOf([peer]) };
    });
    return {
      answeredBy: this.id,
      isComplete: isCurrent,
      total: figuresOf([own, ...peers]),
      nodes: nodes.sort((a, b) => a.name.localeCompare(b.name) || a.age - b.age),
      bans: this.bans.merged(peers),
    };
  }

  /** For a node that is gone for good. One that still reports stays. */
  async forget(nodeId: string): Promise<void> {
    await this.table?.forget(nodeId, SILENT_MS).catch((error: unknown) => {
      throw outageOf(error) ? unavailable('Postgres did not answer.') : error;
    });
  }

  private async shareOnce(): Promise<void> {
    try {
      const lifts = (await this.table?.write(this.reporter.report(this.hasStopped))) ?? [];
      this.hasWarned = false;
      for (const client of lifts) await this.node.bans.lift(client);
      // Until then, a node that had just died could not be told from a live one.
      const since = performance.now() - this.startedAt;
      if (!this.hasReplaced && since >= SILENT_MS) {
        await this.table?.replace(since, this.reporter.place);
        this.hasReplaced = true;
      }
    } catch (error) {
      this.warn(error);
    }
  }

  /** Once for each spell of failures. The follower logs an outage already. */
  private warn(error: unknown): void {
    if (this.hasWarned || (outageOf(error) && !this.node.cache.status().holdsLease)) return;
    this.hasWarned = true;
    this.logger.warn({ error: describeError(error) }, "sharing this node's status failed");
  }
}
