import { getTableColumns } from 'drizzle-orm';
import { bigint, boolean, integer, jsonb, pgSchema, text, timestamp } from 'drizzle-orm/pg-core';
import { SHOP_FIELDS, type ShopFieldName } from '../shop-fields.js';
import { shops } from '../tables.js';

// drizzle/0011_history.sql creates these.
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
});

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
  undoneFrom: bigint('undone_from', { mode: 'bigint' }),
  undoneAt: timestamp('undone_at', { withTimezone: true }),
});

export type ImportRecord = Readonly<typeof imports.$inferSelect>;

/** An input sets these columns as one field, and so they always change together. */
export const LOCATION = ['latitude', 'longitude', 'location_accuracy'];

/** The columns of `shops` whose changes make a revision, each with the name of its field. */
export const RECORDED: ReadonlyMap<string, ShopFieldName> = new Map(
  (Object.keys(SHOP_FIELDS) as ShopFieldName[]).map((field) => [getTableColumns(shops)[field].name, field]),
);
