import { sql } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { type Db, rowsOf } from '../../db/database.js';
import { outageOf, sqlState } from '../../db/errors.js';
import type { Follower } from '../freshness/follower.js';
import type { Description } from '../sql/reads-sql.js';
import { readsIn, type StatementReads } from './statement-reads.js';

const MAX_REMEMBERED_BYTES = 4_000_000;
const INVALID_DATE_OR_TIME = '22007';

/** For whom a statement is analysed. The role and the path default to the cache's own. */
export interface Viewpoint {
  readonly relations: readonly string[];
  readonly role?: string;
  readonly path?: string;
  /** Runs a statement on a connection of the cache. */
  run<T>(work: (db: Db) => Promise<T>): Promise<T>;
}

/** Asks Postgres what statements read, for named queries, loaders and wrapped instances. Each is asked about once. */
export class Analyst {
  private readonly known = new LRUCache<string, Promise<StatementReads | Error>>({
    maxSize: MAX_REMEMBERED_BYTES,
    sizeCalculation: (_, key) => 2 * key.length + 2000,
  });
  /** Of the views, functions and roles that those statements rely on. No trigger tells of a change to one. */
  private readonly versions = new Map<string, string>();
  private knownAsOf = 0;

  constructor(private readonly follower: Pick<Follower, 'schemaChanges'>) {}

  /** Gives the error of a statement that Postgres refuses. Rejects only in an outage. */
  readsOf(statement: string, viewpoint: Viewpoint): Promise<StatementReads | Error> {
    if (this.knownAsOf !== this.follower.schemaChanges) {
      this.knownAsOf = this.follower.schemaChanges;
      this.known.clear();
    }
    const key = keyOf(statement, viewpoint);
    let reads = this.known.get(key);
    if (!reads) {
      reads = viewpoint.run((db) => this.ask(db, statement, viewpoint));
      this.known.set(key, reads);
      reads.catch(() => this.known.delete(key));
    }
    return reads;
  }

  /** For a statement that was refused, since the remedy may be in the database. */
  forget(statement: string, viewpoint: Viewpoint): void {
    this.known.delete(keyOf(statement, viewpoint));
  }

  /** Takes the `spoilt` of a probe. */
  async isClockWordUsed(spoilt: Iterable<string>, viewpoint: Viewpoint): Promise<boolean> {
    for (const statement of spoilt) {
      const reads = await this.readsOf(statement, viewpoint);
      if (reads instanceof Error ? sqlState(reads) === INVALID_DATE_OR_TIME : reads.readsClock) return true;
    }
    return false;
  }

  /** Calls `purge` if a view, a function or a role that a statement relies on has changed. */
  async checkVersions(run: Viewpoint['run'], purge: () => Promise<void>): Promise<void> {
    if (this.versions.size === 0) return;
    const current = await run((db) =>
      rowsOf<{ object: string; version: string }>(
        db,
        sql`select object, breakwater.version_of(object) as version from unnest(${sql.param([...this.versions.keys()])}::text[]) object`,
      ),
    );
    const changed = current.filter(({ object, version }) => this.versions.get(object) !== version);
    if (changed.length > 0) await purge();
    for (const { object, version } of changed) this.versions.set(object, version);
  }

  private async ask(
    db: Db,
    statement: string,
    { relations, role, path }: Viewpoint,
  ): Promise<StatementReads | Error> {
    let description: Description;
    try {
      const [row] = await rowsOf<{ reads: string }>(
        db,
        sql`select breakwater.reads_of(${statement}, ${sql.param(relations)}::text[], ${role ?? null}::oid, ${path ?? null}::text)::text as reads`,
      );
      description = JSON.parse(row?.reads ?? '');
    } catch (error) {
      if (outageOf(error)) throw error;
      return error as Error;
    }
    // An earlier version stays, so that the next check finds the change.
    for (const [object, version] of Object.entries(description.versions))
      if (!this.versions.has(object)) this.versions.set(object, version);
    return readsIn(description);
  }
}

function keyOf(statement: string, { relations, role, path }: Viewpoint): string {
  return JSON.stringify([relations, role, path]) + statement;
}
