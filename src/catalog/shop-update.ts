import { and, eq, getTableColumns, type SQL, sql } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { type Db, oncePerDb } from '../db/database.js';
import { signedBy } from './author.js';
import type { ShopColumns } from './inputs.js';
import { type Shop, shops } from './tables.js';

export interface ShopUpdate {
  id: string;
  expectedVersion: number | null;
  changes: ShopColumns;
  author: string;
  deadline: number;
}

interface Prepared {
  execute(values: Record<string, unknown>): Promise<Shop[]>;
}

const columns = getTableColumns(shops);
/** By the columns they set. Building the statement costs more than running it. */
const statementsOn = oncePerDb(() => new LRUCache<string, Prepared>({ max: 100 }));

/** The shop with this id, and with this version unless that is null. */
function shopAt(id: unknown, version: unknown): SQL | undefined {
  return and(sql`${shops.id} = ${id}`, eq(shops.version, sql`coalesce(${version}, ${shops.version})`));
}

/** Returns the updated shop, or no row. */
export function updateShop(db: Db, { id, expectedVersion, changes, author }: ShopUpdate): Promise<Shop[]> {
  const names = Object.keys(changes) as (keyof ShopColumns)[];
  const prepared = statementsOn(db);
  const statement = prepared.get(String(names)) ?? prepare(db, names);
  prepared.set(String(names), statement);

  // Drizzle would encode a placeholder's null as JSON's null, so values are encoded here.
  const values = names.map((name) => [
    name,
    changes[name] === null ? null : columns[name].mapToDriverValue(changes[name]),
  ]);
  return statement.execute({ ...Object.fromEntries(values), id, expectedVersion, author });
}

function prepare(db: Db, names: string[]): Prepared {
  const placeholders = Object.fromEntries(names.map((name) => [name, sql`${sql.placeholder(name)}`]));
  return (
    db
      .update(shops)
      // The trigger raises the version if anything differs. Naming it keeps an empty update valid.
      .set({ ...placeholders, version: sql`${shops.version}` })
      .where(shopAt(sql.placeholder('id'), sql.placeholder('expectedVersion')))
      .returning({ ...columns, ...signedBy(sql.placeholder('author')) })
      .prepare('update_shop')
  );
}
