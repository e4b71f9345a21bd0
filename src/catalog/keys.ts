import { hash, randomBytes } from 'node:crypto';
import { eq } from 'drizzle-orm';
import { bigint, pgSchema, text, timestamp } from 'drizzle-orm/pg-core';
import { z } from 'zod';
import { BreakwaterError, overLimit, taken, unavailable } from '../base/errors.js';
import { andThen, type MaybePromise } from '../base/time.js';
import type { Cache, CachedQuery, CachedTable, Reads, Receipt, Tracking } from '../cache/index.js';
import { sqlState } from '../db/errors.js';
import { label } from './rules.js';
import { checkId, checkInput } from './validation.js';

/** Each may do all that the ones before it may. */
export const ROLES = ['READER', 'EDITOR', 'ADMIN'] as const;
export type Role = (typeof ROLES)[number];

/** See drizzle/0010_keys.sql. */
export const keys = pgSchema('breakwater').table('keys', {
  id: bigint('id', { mode: 'bigint' }).primaryKey().generatedByDefaultAsIdentity(),
  name: text('name').notNull(),
  role: text('role', { enum: ROLES }).notNull(),
  tokenSha256: text('token_sha256').notNull(),
  createdAt: timestamp('created_at', { withTimezone: true, precision: 3 }).notNull().defaultNow(),
});
export type Key = Readonly<typeof keys.$inferSelect>;

export const keyTracking = {
  name: 'key',
  collections: { all: [keys.name, keys.role, keys.tokenSha256, keys.createdAt] },
} satisfies Tracking;

const MAX_KEYS = 1000;
const BYTES_PER_KEY = 600;
const UNIQUE_VIOLATION = '23505';
/** The prefix lets secret scanners find a token, and spares other tokens a lookup. */
const TOKEN_PREFIX = 'bwk_';

const keyName = label(100)
  .trim()
  .regex(/^\P{C}*$/u, 'must not hold line breaks or invisible characters')
  // History gives these as the authors of what the settings' tokens do.
  .refine((name) => !/^(ADMIN_TOKEN|READ_TOKENS)$/i.test(name), 'is reserved for the token in that setting');

export function digestOf(token: string): string {
  return hash('sha256', token);
}

/**
 * Named tokens. All are cached as one entry, so that a wrong token costs no query and takes no memory.
 * They never pass through Redis, where whoever can write could forge one.
 */
export class Keys {
  private readonly table: CachedTable<Key>;
  private readonly byDigest: CachedQuery<ReadonlyMap<string, Key>>;
  /** Held here too, since every request would query if the memory tier had no room for them. */
  private held: { all: ReadonlyMap<string, Key>; receipt: Receipt } | undefined;

  constructor(private readonly cache: Cache) {
    this.table = cache.table(keys, { ...keyTracking, bloom: false, redis: false });
    this.byDigest = this.table.query({
      name: 'all',
      checkReads: false,
      collection: 'all',
      lane: 'lookup',
      load: async (db) => [await db.select().from(keys).orderBy(keys.id)],
      inMemory: {
        from: (rows: Key[]) => new Map(rows.map((key) => [key.tokenSha256, key])),
        bytesOf: ({ size }) => size * BYTES_PER_KEY,
      },
    });
  }

  /** Throws if the node cannot be sure that the key still holds. */
  find(token: string): MaybePromise<Key | undefined> {
    if (!token.startsWith(TOKEN_PREFIX)) return undefined;
    const { held } = this;
    if (held && this.cache.isCurrent(held.receipt)) return held.all.get(digestOf(token));
    const reads = this.cache.reads();
    return andThen(this.byDigest.get(reads, 'all'), (all) => {
      const { receipt } = reads;
      if (!receipt) throw unavailable('The key cannot be checked while the database is unreachable.');
      this.held = { all, receipt };
      return all.get(digestOf(token));
    });
  }

  list(reads: Reads): MaybePromise<Key[]> {
    return andThen(this.byDigest.get(reads, 'all'), (all) => [...all.values()]);
  }

  async create(givenName: string, role: Role, deadline: number): Promise<{ key: Key; token: string }> {
    const { name } = checkInput(z.object({ name: keyName }), { name: givenName });
    const token = TOKEN_PREFIX + randomBytes(32).toString('hex');
    const [key] = await this.table
      .write(
        async (db) =>
          (await db.$count(keys)) < MAX_KEYS
            ? db
                .insert(keys)
                .values({ name, role, tokenSha256: digestOf(token) })
                .returning()
            : [],
        { deadline },
      )
      .catch((error: unknown) => {
        throw sqlState(error) === UNIQUE_VIOLATION ? taken('name', 'Another key has this name.') : error;
      });
    if (!key) throw overLimit('keys', `There may be at most ${MAX_KEYS} keys. Revoke one first.`);
    return { key, token };
  }

  async revoke(id: string, deadline: number): Promise<void> {
    const chosen = eq(keys.id, BigInt(checkId(id)));
    const revoked = await this.table.write((db) => db.delete(keys).where(chosen).returning(), { deadline });
    if (revoked.length === 0) throw new BreakwaterError('NOT_FOUND', 'There is no key with this id.');
  }
}
