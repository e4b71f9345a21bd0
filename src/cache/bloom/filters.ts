import type { PgTable } from 'drizzle-orm/pg-core';
import type { Logger } from '../../base/log.js';
import type { Database } from '../../db/database.js';
import type { Change } from '../freshness/change-log.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import type { Services } from '../services.js';
import { TableFilter } from './table-filter.js';

/** The Bloom filters of all tables that have one. */
export class Filters {
  private readonly tables = new Map<string, TableFilter>();

  constructor(
    private readonly services: Services,
    private readonly database: Database,
    private readonly logger: Logger,
  ) {}

  add(table: PgTable, watched: WatchedTable): void {
    if (this.services.tuning.bloomErrorRate === 0) return;
    this.tables.set(watched.name, new TableFilter(table, watched, this.services, this.database, this.logger));
  }

  excludes(table: string, id: string): boolean {
    return this.tables.get(table)?.filter?.mayHold(id) === false;
  }

  /** The size of each table's filter, which is 0 while it has none. */
  bytes(): [table: string, bytes: number][] {
    return Array.from(this.tables, ([name, { filter }]) => [name, filter?.bits.length ?? 0]);
  }

  /** Called before the floors take in the change. */
  apply(stamp: number, change: Omit<Change, 'seq'>): void {
    for (const table of this.tables.values()) table.apply(stamp, change);
  }

  async renewCopies(): Promise<void> {
    for (const table of this.tables.values()) await table.renewCopy();
  }

  /** Resolves when no filter is being built. */
  async built(): Promise<void> {
    await Promise.all(Array.from(this.tables.values(), (table) => table.building));
  }

  async stop(): Promise<void> {
    for (const table of this.tables.values()) table.stop();
    await this.built();
  }
}
