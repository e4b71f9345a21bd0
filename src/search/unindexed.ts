import { and, eq, sql } from 'drizzle-orm';
import { andThen, type MaybePromise } from '../base/time.js';
import type { CachedQuery, CachedTable, Reads } from '../cache/index.js';
import { type Shop, shops } from '../catalog/tables.js';
import type { Db } from '../db/database.js';
import type { Condition } from './conditions.js';
import { conditionsOf, type Filter } from './filters.js';

type Unindexed = Pick<Filter, 'externalId' | 'attributes' | 'locationAccuracy'>;

/** External ids, private attributes and accuracies are seldom asked for, and would double the index. Postgres finds their shops. */
export class UnindexedFilters {
  private readonly ids: CachedQuery<BigInt64Array, Unindexed>;

  constructor(
    table: CachedTable<Shop>,
    private readonly publicKeys: readonly string[],
  ) {
    this.ids = table.query({
      name: 'unindexed',
      checkReads: false,
      load: (db, asked: Unindexed[]) => Promise.all(asked.map((each) => idsWith(db, each))),
      inMemory: {
        from: (ids: string) => BigInt64Array.from(ids.match(/\d+/g) ?? [], BigInt),
        bytesOf: (ids) => ids.byteLength,
      },
    });
  }

  /** All of a filter's conditions, with the ids in place of those that the index cannot test. */
  conditionsOf(reads: Reads, filter: Filter): MaybePromise<Condition[]> {
    const { externalId, attributes, locationAccuracy } = filter;
    const isIndexed = !attributes || Object.keys(attributes).every((key) => this.publicKeys.includes(key));
    if (isIndexed && externalId === undefined && !locationAccuracy) return conditionsOf(filter);
    return andThen(this.ids.get(reads, { externalId, attributes, locationAccuracy }), (ids) => [
      { kind: 'among', ids },
      ...conditionsOf({ ...filter, attributes: undefined }),
    ]);
  }
}

async function idsWith(
  db: Db,
  { externalId, attributes = {}, locationAccuracy }: Unindexed,
): Promise<string> {
  // Containment would also take a list or an object that merely includes the wanted one.
  const equal = Object.entries(attributes).map(
    ([key, value]) => sql`attributes -> ${key}::text = ${JSON.stringify(value)}::text::jsonb`,
  );
  if (locationAccuracy)
    equal.push(sql`latitude is not null and coalesce(location_accuracy, 'GIVEN') = ${locationAccuracy}`);
  const [found] = await db
    .select({ ids: sql<string | null>`string_agg(id::text, ' ')` })
    .from(shops)
    .where(and(externalId === undefined ? undefined : eq(shops.externalId, externalId), ...equal));
  return found?.ids ?? '';
}
