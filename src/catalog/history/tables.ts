import { getTableColumns, type SQL, sql } from 'drizzle-orm';
import { bigint, boolean, integer, jsonb, pgSchema, text, timestamp } from 'drizzle-orm/pg-core';
import { type Db, rowsOf } from '../../db/database.js';
import { SHOP_FIELDS, type ShopFieldName } from '../shop-fields.js';
import { shops } from '../tables.js';

// The migrations for history and for actions create these, and explain their columns.
const breakwater = pgSchema('breakwater');

export const revisions = breakwater.table('revisions', {
  id: bigint('id', { mode: 'bigint' }).primaryKey().generatedByDefaultAsIdentity(),
  shopId: bigint('shop_id', { mode: 'bigint' }).notNull(),
  at: timestamp('at', { withTimezone: true }).notNull(),
  importId: bigint('import_id', { mode: 'bigint' }),
  kind: text('kind', { enum: ['CREATED', 'UPDATED', 'DELETED'] }).notNull(),
  author: text('author').notNull(),
  before: jsonb('before'),
  after: jsonb('after'),
  actionId: bigint('action_id', { mode: 'bigint' }),
  undone: boolean('undone'),
});

/** What the revision with this alias replaced, as JSON. A deleted row may be kept in another form. */
export const beforeOf = (alias: string): SQL =>
  sql.raw(`coalesce(${alias}.before, to_jsonb(${alias}.deleted))`);

/** One column of the row that it deleted, without making JSON of the rest. */
export const deletedValue = (alias: string, column: string, type: string): SQL =>
  sql.raw(`coalesce((${alias}.deleted).${column}, (${alias}.before ->> '${column}')::${type})`);

export type RevisionKind = typeof revisions.$inferSelect.kind;

export const actionParts = sql`breakwater.action_parts`;
export const actionEffects = sql`breakwater.action_effects`;
export const undos = sql`breakwater.undos`;

export const imports = breakwater.table('imports', {
  id: bigint('id', { mode: 'bigint' }).primaryKey().generatedByDefaultAsIdentity(),
  at: timestamp('at', { withTimezone: true }).notNull().defaultNow(),
  source: text('source').notNull(),
  file: text('file').notNull(),
  startedBy: text('started_by').notNull(),
  created: integer('created').notNull().default(0),
  updated: integer('updated').notNull().default(0),
  deleted: integer('deleted').notNull().default(0),
  finished: boolean('finished').notNull().default(false),
  actionId: bigint('action_id', { mode: 'bigint' }),
});

export type ImportRecord = Readonly<
  typeof imports.$inferSelect & { undoneAt: Date | null; keptCount: number }
>;

/** An input sets these columns as one field, and so they always change together. */
export const LOCATION = ['latitude', 'longitude', 'location_accuracy'];
/** A position that was found goes with these. */
export const ADDRESS_COLUMNS = ['address', 'city', 'region', 'postal_code', 'country'];

/** The columns of `shops` whose changes make a revision, each with the name of its field. */
export const RECORDED: ReadonlyMap<string, ShopFieldName> = new Map(
  (Object.keys(SHOP_FIELDS) as ShopFieldName[]).map((field) => [getTableColumns(shops)[field].name, field]),
);

/** Its name in `UpdateShopInput`. */
export function fieldOf(column: string): string {
  return LOCATION.includes(column) ? 'location' : (RECORDED.get(column) ?? column);
}

export function columnsOfField(field: string): string[] {
  return [...RECORDED.keys()].filter((column) => fieldOf(column) === field);
}

/** A list of columns, each of the row that `prefix` names. */
export function listOf(columns: Iterable<string>, prefix: string = ''): SQL {
  return sql.join(
    [...columns].map((column) => sql`${sql.raw(prefix)}${sql.identifier(column)}`),
    sql`, `,
  );
}

/** The columns that a deleted row has as JSON and that can be written now. They include any that a user has added. */
export async function writableColumns(db: Db, table: string, row: SQL): Promise<string[]> {
  const rows = await rowsOf<{ attname: string }>(
    db,
    sql`select attname from pg_attribute where attrelid = ${table}::text::regclass and attgenerated = '' and (${row}) ? attname`,
  );
  return rows.map(({ attname }) => attname);
}
