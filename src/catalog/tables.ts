import { sql } from 'drizzle-orm';
import { bigint, check, index, integer, pgTable, text, timestamp, uniqueIndex } from 'drizzle-orm/pg-core';
import { partOfEach } from './field.js';
import { SHOP_FIELDS } from './shop-fields.js';

export const categories = pgTable(
  'categories',
  {
    id: bigint('id', { mode: 'bigint' }).primaryKey().generatedByDefaultAsIdentity(),
    name: text('name').notNull(),
    icon: text('icon'),
    sort: integer('sort').notNull().default(0),
  },
  (table) => [
    check('categories_id_positive', sql`${table.id} > 0`),
    uniqueIndex('categories_name').on(sql`lower(${table.name})`),
  ],
);

export const shops = pgTable(
  'shops',
  {
    id: bigint('id', { mode: 'bigint' }).primaryKey().generatedByDefaultAsIdentity(),
    ...partOfEach(SHOP_FIELDS, 'column'),
    version: integer('version').notNull().default(1),
    createdAt: timestamp('created_at', { withTimezone: true, precision: 3 }).notNull().defaultNow(),
    updatedAt: timestamp('updated_at', { withTimezone: true, precision: 3 }).notNull().defaultNow(),
  },
  (table) => [
    // Plain SQL is held to what the API can return.
    check('shops_id_positive', sql`${table.id} > 0`),
    check('shops_location_whole', sql`(${table.latitude} is null) = (${table.longitude} is null)`),
    check('shops_location_range', sql`abs(${table.latitude}) <= 90 and abs(${table.longitude}) <= 180`),
    check('shops_price_range', sql`${table.avgPrice} >= 0 and ${table.avgPrice} < 'Infinity'`),
    check('shops_rating_range', sql`${table.rating} between 0 and 5`),
    check('shops_counts_range', sql`${table.reviewCount} >= 0 and ${table.soldCount} >= 0`),
    check('shops_images_not_null', sql`array_position(${table.images}, null) is null`),
    check('shops_attributes_object', sql`jsonb_typeof(${table.attributes}) = 'object'`),
    check('shops_times_finite', sql`isfinite(${table.createdAt}) and isfinite(${table.updatedAt})`),
    check(
      'shops_status_known',
      sql`${table.status} in ('OPERATING', 'COMING_SOON', 'TEMPORARILY_CLOSED', 'PERMANENTLY_CLOSED')`,
    ),
    check('shops_location_accuracy_known', sql`${table.locationAccuracy} in ('ADDRESS', 'TOWN')`),
    uniqueIndex('shops_external_id').on(table.externalId, table.source),
    index('shops_source').on(table.source),
  ],
);

export type Shop = Readonly<typeof shops.$inferSelect>;
export type Category = Readonly<typeof categories.$inferSelect>;
