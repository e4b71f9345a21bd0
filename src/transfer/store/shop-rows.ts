import { getTableColumns, is, SQL, sql } from 'drizzle-orm';
import { listOf, RECORDED } from '../../catalog/history/tables.js';
import type { ShopFieldName } from '../../catalog/shop-fields.js';
import { shops } from '../../catalog/tables.js';
import type { Db } from '../../db/database.js';
import type { Values } from '../files/record-file.js';
import { idsParam, jsonParam } from './sql.js';

const COLUMNS = getTableColumns(shops);
export const WRITTEN_COLUMNS = [...RECORDED.keys(), 'imported_values'];
export const OWN_COLUMNS = ['id', 'version', 'created_at', 'updated_at'];

/** A record in the terms of the table. */
export interface ShopRecord {
  line: number;
  source: string | null;
  external_id: string | null;
  /** Keyed by column. */
  fields: Values;
  /** The id, version and times that an export gave it, as far as they can still be read. An id that was cleared is null. */
  identity?: Values | undefined;
}

/** Renames a shop's properties to the table's columns. */
export function toColumns(properties: Values): Values {
  const columns: Values = {};
  for (const property in properties) columns[COLUMNS[property as ShopFieldName].name] = properties[property];
  return columns;
}

/** What a new shop gets where its record says nothing. */
const DEFAULTS = new Map<string, unknown>();
for (const column of Object.values(COLUMNS).filter((each) => each.default !== undefined))
  DEFAULTS.set(column.name, is(column.default, SQL) ? column.default : sql.param(column.default, column));

/** So many are inserted at once that the change log notes the table, and not each row. Large records make fewer. */
const STATEMENT = { rows: 60_000, length: 32 * 2 ** 20 };

/** Gathers new shops as text, while Postgres inserts the earlier ones. */
export class ShopInserter {
  private readonly names: string[];
  private readonly batches: string[] = [];
  private gathered = { rows: 0, length: 0 };
  /** The statement under way. */
  running = Promise.resolve<unknown>(0);

  constructor(keepIds: boolean) {
    this.names = [...WRITTEN_COLUMNS, ...(keepIds ? OWN_COLUMNS : [])];
  }

  async add(tx: Db, rows: Values[]): Promise<void> {
    this.batches.push(JSON.stringify(rows).slice(1, -1));
    this.gathered.rows += rows.length;
    this.gathered.length += (this.batches.at(-1) as string).length;
    if (this.gathered.rows >= STATEMENT.rows || this.gathered.length >= STATEMENT.length) await this.send(tx);
  }

  async finish(tx: Db): Promise<void> {
    if (this.batches.length > 0) await this.send(tx);
    await this.running;
  }

  private async send(tx: Db): Promise<void> {
    await this.running;
    const values = this.names.map((name) =>
      DEFAULTS.has(name)
        ? sql`coalesce(${sql.identifier(name)}, ${DEFAULTS.get(name)})`
        : sql.identifier(name),
    );
    this.running = tx
      .execute(sql`insert into ${shops} (${listOf(this.names)}) select ${sql.join(values, sql`, `)}
      from json_populate_recordset(null::shops, ${`[${this.batches.splice(0)}]`}::text::json)`)
      .execute();
    this.gathered = { rows: 0, length: 0 };
    // Its failure surfaces at the next await of it.
    this.running.catch(() => {});
  }
}

/** Each item has a shop's `id` and the columns to set. */
export async function updateShops(tx: Db, changes: Values[]): Promise<void> {
  const columns = listOf(WRITTEN_COLUMNS);
  await tx.execute(sql`update ${shops} s
    set (${columns}) = (select ${columns} from jsonb_populate_record(s, given.changes))
    from jsonb_array_elements(${jsonParam(changes)}) given(changes)
    where s.id = (given.changes ->> 'id')::bigint and s.id = any(${idsParam(changes.map(({ id }) => id))})`);
}

/** Refreshes the planner's statistics from a small sample, which is all that a slice has time for. */
export async function analyzeShops(tx: Db): Promise<void> {
  await tx.execute(sql`set local default_statistics_target = 10`);
  await tx.execute(sql`analyze (skip_locked) ${shops}`);
}
