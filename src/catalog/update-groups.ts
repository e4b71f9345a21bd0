import { getTableColumns, sql } from 'drizzle-orm';
import { BreakwaterError } from '../base/errors.js';
import type { CachedTable } from '../cache/index.js';
import { type Db, oncePerDb } from '../db/database.js';
import { AS_SEPARATE_ACTIONS, signedBy } from './author.js';
import { SHOP_FIELDS, type ShopFieldName } from './shop-fields.js';
import type { ShopUpdate } from './shop-update.js';
import { type Shop, shops } from './tables.js';

const MAX_GROUP = 50;
/** The longest that an update waits for company. */
const MAX_WAIT_MS = 10;

interface Waiting {
  update: ShopUpdate;
  /** Undefined says that the group did not write it, and that it is to be tried alone. */
  resolve(shop: Shop | undefined): void;
  reject(error: unknown): void;
}

/**
 * Group commit. Updates that arrive while another is under way share one statement, and so one
 * flush and one wait for the nodes. A group takes only what is sure to succeed: any other update
 * runs alone, and so gets its own error and delays nobody.
 */
export class UpdateGroups {
  private underWay = 0;
  private readonly waiting = new Map<string, Waiting>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly table: CachedTable<Shop>) {}

  async write(update: ShopUpdate, alone: () => Promise<Shop>): Promise<Shop> {
    if (this.underWay === 0 || this.waiting.has(update.id)) return this.counted(alone());
    const shop = await new Promise<Shop | undefined>((resolve, reject) => {
      this.waiting.set(update.id, { update, resolve, reject });
      if (this.waiting.size === MAX_GROUP) this.flush();
      else this.timer ??= setTimeout(() => this.flush(), MAX_WAIT_MS);
    });
    return shop ?? this.counted(alone());
  }

  private async counted<T>(write: Promise<T>): Promise<T> {
    this.underWay++;
    try {
      return await write;
    } finally {
      if (--this.underWay === 0) this.flush();
    }
  }

  private flush(): void {
    // A transaction has one author.
    const groups = new Map<string, Waiting[]>();
    for (const each of this.waiting.values())
      groups.set(each.update.author, [...(groups.get(each.update.author) ?? []), each]);
    this.waiting.clear();
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const group of groups.values()) {
      if (group.length > 1) void this.counted(this.commit(group));
      else group[0]?.resolve(undefined);
    }
  }

  private async commit(group: Waiting[]): Promise<void> {
    const updates = group.map(({ update }) => update);
    const deadline = Math.min(...updates.map((update) => update.deadline));
    try {
      const rows = await this.table.write((db) => updateUnlocked(db, updates), { deadline });
      const byId = new Map(rows.map((shop) => [String(shop.id), shop]));
      for (const { update, resolve } of group) resolve(byId.get(update.id));
    } catch (error) {
      const mayHaveCommitted = error instanceof BreakwaterError && error.code === 'OUTCOME_UNKNOWN';
      for (const { resolve, reject } of group) {
        if (mayHaveCommitted) reject(error);
        else resolve(undefined);
      }
    }
  }
}

interface Prepared {
  execute(values: { ids: string[]; updates: string; author: unknown }): Promise<Shop[]>;
}

const columns = getTableColumns(shops);
const statementOn = oncePerDb(prepare);

/** Skips a shop that is locked, missing or at another version. */
function updateUnlocked(db: Db, updates: ShopUpdate[]): Promise<Shop[]> {
  const records = updates.map(({ id, expectedVersion, changes }) => ({
    ...Object.fromEntries(
      Object.entries(changes).map(([name, value]) => [columns[name as ShopFieldName].name, value]),
    ),
    id,
    version: expectedVersion,
  }));
  return statementOn(db).execute({
    author: updates[0]?.author,
    ids: updates.map(({ id }) => id),
    updates: JSON.stringify(records, (_, value) => (typeof value === 'bigint' ? String(value) : value)),
  });
}

function prepare(db: Db): Prepared {
  const assignments = (Object.keys(SHOP_FIELDS) as ShopFieldName[]).map((field) => {
    const { name } = columns[field];
    return [field, sql.raw(`case when record ? '${name}' then given."${name}" else shops."${name}" end`)];
  });
  return db
    .update(shops)
    .set(Object.fromEntries(assignments))
    .from(
      sql`jsonb_array_elements(${sql.placeholder('updates')}::text::jsonb) record, jsonb_populate_record(null::${shops}, record) given`,
    )
    .where(
      sql`${shops.id} = given.id and ${shops.version} = coalesce(given.version, ${shops.version})
        and ${shops.id} = any(array(
          select id from ${shops} where id = any(${sql.placeholder('ids')}::bigint[]) for no key update skip locked))`,
    )
    .returning({ ...columns, ...signedBy(sql.placeholder('author')), ...AS_SEPARATE_ACTIONS })
    .prepare('update_shops') as unknown as Prepared;
}
