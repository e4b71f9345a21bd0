import { sql } from 'drizzle-orm';
import { BreakwaterError } from '../../base/errors.js';
import { type Db, rowsOf } from '../../db/database.js';

// A stream is the numbered rows of `breakwater.feed` for one kind of follower. Each row lists the ids of changed shops.

/** The public's stream does not move when a hidden shop changes. */
export type Stream = 'staff' | 'public';
export const STREAMS: readonly Stream[] = ['staff', 'public'];

/** The most rows that one page numbers, or one step of upkeep numbers or prunes. */
export const STEP_ROWS = 1000;

/** A row of a stream. A database that has it has every commit that was visible when it was numbered. */
export interface Head {
  readonly position: number;
  readonly token: string;
}

/** The rows up to `position` have been read, and `offset` ids of the next. */
export interface Mark {
  readonly position: number;
  readonly offset: number;
}

export interface Advance {
  readonly head: Head;
  /** Whether rows that had committed may still have no number. */
  readonly isPartial: boolean;
  /** Differs after a restart or a failover. */
  readonly server: string;
}

/** Numbers what has committed since the last call. */
export async function advance(db: Db, stream: Stream, maxRows: number = STEP_ROWS): Promise<Advance> {
  const [{ position, token, isPartial, server }] = (await rowsOf<Head & Advance>(
    db,
    sql`select head::float8 as position, head_token as token, taken >= ${maxRows} as "isPartial",
        pg_postmaster_start_time()::text as server
      from breakwater.advance_feed(${stream}, ${maxRows})`,
  )) as [Head & Advance];
  return { head: { position, token }, isPartial, server };
}

export function cursorExpired(cause: string): BreakwaterError {
  return new BreakwaterError('CURSOR_EXPIRED', `${cause} Start again without \`after\`, on an empty copy.`);
}

export async function requireRow(db: Db, stream: Stream, { position, token }: Head): Promise<void> {
  const found = await rowsOf(
    db,
    sql`select 1 from breakwater.feed where stream = ${stream} and position = ${position} and token = ${token}`,
  );
  if (found.length === 0)
    throw cursorExpired('This cursor is too old, or the database has lost changes since it was given.');
}

export interface Entries {
  /** For each shop's id, whether one of its changes may have taken it out of the follower's sight. */
  readonly removals: Map<string, boolean>;
  readonly end: Mark;
}

/** The next `count` ids, or all that are left. The stream must have a row after `from`. */
export async function entriesAfter(db: Db, stream: Stream, from: Mark, count: number): Promise<Entries> {
  const rows = await rowsOf<{ position: number; kind: string; size: number; ids: string }>(
    db,
    sql`select position::float8, kind, size, array_to_string(ids[1 - start : ${count} - start], ' ') as ids from (
        select *, (sum(size) over (order by position) - size - ${from.offset})::int as start from breakwater.feed
        where stream = ${stream} and position between ${from.position + 1} and ${from.position + count}
      ) counted where start < ${count} order by position`,
  );
  if (rows[0]?.position !== from.position + 1) throw cursorExpired('This cursor is too old.');
  const removals = new Map<string, boolean>();
  let { position, offset } = from;
  for (const row of rows) {
    if (row.kind === 'unknown') throw cursorExpired('Shops were changed in a way that the feed cannot list.');
    const isRemoval = stream === 'staff' || row.kind === 'removed';
    const ids = row.ids ? row.ids.split(' ') : [];
    for (const id of ids) removals.set(id, isRemoval || removals.get(id) === true);
    offset += ids.length;
    if (offset >= row.size) [position, offset] = [row.position, 0];
  }
  return { removals, end: { position, offset } };
}

/** One step of upkeep. Gives how many rows it left dead, which is under `STEP_ROWS` once there is no more to do. */
export async function pruneStream(db: Db, stream: Stream, retentionMs: number): Promise<number> {
  // The newest of the old rows stays, since a follower who has missed nothing may still point to it.
  const [row] = await rowsOf<{ count: number }>(
    db,
    sql`with pruned as (
        delete from breakwater.feed where stream = ${stream} and position < (
          select max(position) from (
            select position, numbered_at from breakwater.feed where stream = ${stream} order by position limit ${STEP_ROWS + 1}
          ) oldest where numbered_at < now() - ${retentionMs}::float8 * interval '1 millisecond'
        ) returning 1
      ) select count(*)::int as count from pruned`,
  );
  const [numbered] = await rowsOf<{ taken: number }>(
    db,
    sql`select taken from breakwater.advance_feed(${stream}, ${STEP_ROWS})`,
  );
  return (row?.count ?? 0) + (numbered?.taken ?? 0);
}
