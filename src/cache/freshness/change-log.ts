import { randomUUID } from 'node:crypto';
import { within } from '../../base/time.js';
import type { Database, Pool } from '../../db/database.js';
import { LEASE_MS } from '../options.js';
import type { Change } from './floors.js';
import { CHANGES_CHANNEL } from './log-sql.js';

/** What one statement saw, and so one consistent moment. */
export interface LogView {
  /** Null while the database has no epoch token. */
  identity: string | null;
  /** The names of the enabled triggers. */
  triggers: string[];
  /** The highest number in the log. */
  head: number;
  /** Every change after the requested number, oldest first. A part that is not listed reads as "everything". */
  changes: Change[];
  /** The lowest `applied` among the other live nodes, or null if there are none. */
  slowestPeer: number | null;
}

/** A node that is further behind than this many bytes of log skips to the tail. */
const TAIL_BYTES = 1_000_000;
const ROW_BYTES = 50;

// The triggers are part of the identity because a restore loads the rows before it creates
// them, and because nothing is logged while one is disabled.
// Planning this takes longer than running it. With the range of `newest` hidden in subqueries Postgres
// keeps one plan, and with both of its ends given that plan uses the index.
const READ = `
with triggers as (
  select array_agg(tgname::text) as names, string_agg(oid || '.' || xmin, ' ' order by oid) as versions
  from pg_trigger where starts_with(tgname, 'breakwater_') and tgenabled in ('A', 'O')
), history as (
  select left(md5(concat_ws(' ',
    extract(epoch from pg_postmaster_start_time()),
    (select oid from pg_database where datname = current_database()),
    'breakwater.changes'::regclass::oid, token, versions)), 16) as identity
  from breakwater.epoch, triggers
), head as (
  select coalesce(max(seq), 0) as seq from breakwater.changes
), newest as (
  select seq, keys, deleted, coalesce(pg_column_size(keys) + ${ROW_BYTES}, ${TAIL_BYTES}) as bytes
  from breakwater.changes where seq > (select $1::bigint) and seq <= (select seq from head)
  order by seq desc limit ${TAIL_BYTES / ROW_BYTES}
), measured as (
  select *, sum(bytes) over (order by seq desc) as total from newest
), unseen as (
  select pruned_through as seq, null::text[] as keys, false as deleted
  from breakwater.pruning where pruned_through > $1::bigint
  union all
  select seq, case when total < ${TAIL_BYTES} then keys end, deleted
  from measured where total - bytes < ${TAIL_BYTES}
)
select
  (select identity from history) as identity,
  (select coalesce(names, '{}') from triggers) as triggers,
  (select seq::float8 from head) as head,
  (select coalesce(json_agg(unseen order by seq), '[]') from unseen) as changes,
  (select min(case when n.identity = h.identity then n.applied else -1 end)::float8
   from breakwater.nodes n, history h where n.id <> $2::uuid and n.expires_at > now()) as "slowestPeer"`;

// A row outlasts the lease it backs, as a margin for steps of the server's clock.
const REGISTER = `
insert into breakwater.nodes (id, name, identity, applied, expires_at)
values ($1::uuid, $2, $3, $4::bigint, clock_timestamp() + interval '${2 * LEASE_MS} milliseconds')
on conflict (id) do update
set identity = excluded.identity, applied = excluded.applied, expires_at = excluded.expires_at`;

const NEW_EPOCH = `
insert into breakwater.epoch default values on conflict (singleton) do update set token = excluded.token`;

/** The follower's own connection, which overload elsewhere cannot starve. */
export class ChangeLog {
  private readonly nodeId = randomUUID();
  private connection: Pool | undefined;

  constructor(
    private readonly database: Database,
    private readonly nodeName: string,
    private readonly onCommit: (seq: number) => void,
  ) {}

  async read(after: number): Promise<LogView> {
    const [view] = await this.query<LogView>(READ, [after, this.nodeId]);
    return view as LogView;
  }

  /** Renews this node's row and reports how far it has read. */
  async register(identity: string, applied: number): Promise<void> {
    await this.query(REGISTER, [this.nodeId, this.nodeName, identity, applied]);
  }

  /** Naming the key makes this fail until a restore has added it. A token before then would clash with the dump's. */
  async ensureEpoch(): Promise<void> {
    await this.query('insert into breakwater.epoch default values on conflict (singleton) do nothing');
  }

  /** Gives the database a new identity, so that every node drops what it knows. */
  async startNewEpoch(): Promise<void> {
    await this.query(NEW_EPOCH);
  }

  /** Removing the row spares writers a wait for this node. If that fails, the row expires. */
  async leave(): Promise<void> {
    if (!this.connection) return;
    await this.query('delete from breakwater.nodes where id = $1::uuid', [this.nodeId]).catch(() => {});
    await this.connection?.close();
  }

  private async query<Row>(text: string, params?: (string | number)[]): Promise<Row[]> {
    this.connection ??= this.database.open({
      connections: 1,
      timeout: LEASE_MS,
      listen: { channel: CHANGES_CHANNEL, onNotify: (payload) => this.onCommit(Number(payload)) },
    });
    try {
      const silence = (): Error => new Error(`Postgres did not answer within ${LEASE_MS} ms`);
      return await within(LEASE_MS, this.connection.query<Row>(text, params), silence);
    } catch (error) {
      void this.connection.close();
      this.connection = undefined;
      throw error;
    }
  }
}
