import { type Casing, getTableColumns, getTableName, is, SQL, sql } from 'drizzle-orm';
import { CasingCache } from 'drizzle-orm/casing';
import { PgColumn, PgDialect, type PgTable } from 'drizzle-orm/pg-core';
import { ColumnKey, type NamedColumn } from './column-key.js';
import type { Columns } from './declaration.js';

export function columnsIn(chunk: unknown): PgColumn[] {
  if (is(chunk, PgColumn)) return [chunk];
  if (is(chunk, SQL)) return columnsIn(chunk.queryChunks);
  return Array.isArray(chunk) ? chunk.flatMap(columnsIn) : [];
}

/** The columns of one table, as Drizzle names them under a `casing`. */
export class ColumnNames {
  readonly all: NamedColumn[];
  private readonly dialect: PgDialect;

  constructor(
    private readonly table: PgTable,
    private readonly casing: Casing | undefined,
  ) {
    this.dialect = new PgDialect({ casing });
    this.all = Object.values(getTableColumns(table)).map((column) => this.of(column));
  }

  /** It may come from a second declaration of the table, which lists columns that rows are to leave out. */
  of(column: PgColumn): NamedColumn {
    const table = getTableName(this.table);
    if (!is(column, PgColumn) || getTableName(column.table) !== table) {
      const given = is(column, PgColumn) ? `${getTableName(column.table)}.${column.name}` : String(column);
      throw new TypeError(`Expected a column of the table "${table}", but got ${given}.`);
    }
    const [property = column.name] =
      Object.entries(getTableColumns(column.table)).find(([, each]) => each === column) ?? [];
    return { property, column, name: new CasingCache(this.casing).getColumnCasing(column) };
  }

  keyOf(columns: Columns, role: string): ColumnKey {
    const named = [columns].flat().map((column) => this.of(column));
    if (named.length === 0) throw new TypeError(`${role} needs at least one column.`);
    return new ColumnKey(named, role);
  }

  /** As in an index, columns are named without their table. */
  print(expression: Columns | SQL): string {
    for (const column of columnsIn(expression)) this.of(column);
    return this.dialect.sqlToQuery(sql`${expression}`.inlineParams(), 'indexes').sql;
  }
}
