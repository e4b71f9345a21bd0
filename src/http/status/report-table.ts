import type { Database, Parameter, Pool } from '../../db/database.js';
import type { Report } from './report.js';

/** A node that has stopped or been replaced is listed for this long. One that is just missing stays. */
const FORGET_MS = 5 * 60_000;
const MAX_NODES = 100;
const TIMEOUT_MS = 2000;

const reportedBefore = (ms: string | number): string => `reported_at < now() - ${ms}::int * interval '1 ms'`;
const IS_REPLACED = `report ->> 'isReplaced' is not null`;
const IS_FORGOTTEN = `${reportedBefore(FORGET_MS)} and (report ->> 'hasStopped' = 'true' or ${IS_REPLACED})`;

// Behind a pooler these run with the role's defaults, so they qualify their names and return only text.
const WRITE = `
  with saved as (
    insert into breakwater.node_reports values ($1::uuid, now(), $2::text::json)
    on conflict (node) do update set reported_at = excluded.reported_at, report = excluded.report
  )
  delete from breakwater.ban_lifts where node = $1::uuid returning client`;
const PRUNE = `delete from breakwater.node_reports where ${IS_FORGOTTEN}`;
// Skipping locked rows lets nodes that start together each replace another.
const REPLACE = `
  with gone as (
    select node, coalesce(report ->> 'place' = $2::text, false) as was_here
    from breakwater.node_reports where ${reportedBefore('$1')} and not ${IS_REPLACED}
  ), latest as (
    select node from breakwater.node_reports
    where ${reportedBefore('$1')} and not ${IS_REPLACED} and not exists (select from gone where was_here)
    order by reported_at desc limit 1 for update skip locked
  )
  update breakwater.node_reports set report = (report::jsonb || '{"isReplaced": true}')::json
  where node in (select node from gone where was_here union select node from latest)`;
const FORGET = `delete from breakwater.node_reports where node::text = $1::text and ${reportedBefore('$2')}`;
const READ = `
  select json_build_object('id', node, 'report', report,
    'age', greatest(round(1000 * extract(epoch from now() - reported_at)), 0))::text as heard
  from breakwater.node_reports where node <> $1::uuid and not (${IS_FORGOTTEN})
  order by reported_at desc limit ${MAX_NODES}`;
const ASK_TO_LIFT = `
  insert into breakwater.ban_lifts select node::uuid, $2::text from json_array_elements_text($1::text::json) node
  on conflict do nothing`;

export interface Heard {
  id: string;
  report: Report;
  /** In milliseconds. Postgres stamps a report and tells its age, so no node's clock matters. */
  age: number;
}

/**
 * The table in which each node keeps its latest report. It has a connection of its own, so that
 * a node whose bulkheads are full still reports, and no report holds up the follower.
 */
export class ReportTable {
  private pool: Pool;
  private poolHistory = 0;

  constructor(
    private readonly database: Database,
    private readonly nodeId: string,
    /** Changes when the database is found to be another one. */
    private readonly history: () => number,
  ) {
    this.pool = this.open();
  }

  /** Returns the clients whose bans this node has been asked to lift. */
  async write(report: Report): Promise<string[]> {
    const lifts = await this.query<{ client: string }>(WRITE, [this.nodeId, JSON.stringify(report)]);
    return lifts.map(({ client }) => client);
  }

  async prune(): Promise<void> {
    await this.query(PRUNE, []);
  }

  /**
   * Takes the place of a node that has not reported since this one started, `sinceMs` ago: of all that
   * had its host and port, or else of the one that went last.
   */
  async replace(sinceMs: number, place: string): Promise<void> {
    await this.query(REPLACE, [Math.round(sinceMs), place]);
  }

  async forget(nodeId: string, silentMs: number): Promise<void> {
    await this.query(FORGET, [nodeId, silentMs]);
  }

  async readOthers(): Promise<Heard[]> {
    const rows = await this.query<{ heard: string }>(READ, [this.nodeId]);
    return rows.map(({ heard }) => JSON.parse(heard));
  }

  /** Each of these nodes lifts the ban when it next reports. */
  async askToLift(nodeIds: string[], client: string): Promise<void> {
    await this.query(ASK_TO_LIFT, [JSON.stringify(nodeIds), client]);
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private query<Row>(text: string, params: Parameter[]): Promise<Row[]> {
    // After a failover the old connection may still reach the old primary.
    if (this.poolHistory !== this.history()) {
      void this.pool.close();
      this.pool = this.open();
    }
    return this.pool.query<Row>(text, params);
  }

  private open(): Pool {
    this.poolHistory = this.history();
    return this.database.open({ connections: 1, timeout: TIMEOUT_MS });
  }
}
