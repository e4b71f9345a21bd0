import { endianness } from 'node:os';
import { type SQL, sql } from 'drizzle-orm';
import type { RunQuery } from '../../cache/index.js';
import { STATUSES } from '../../catalog/hours/status.js';
import { shops } from '../../catalog/tables.js';
import { type Db, oncePerDb } from '../../db/database.js';
import { BETWEEN, ESCAPE, ITSELF, NULL, TextColumn } from './text-column.js';

/** A page is taken apart in one go, which holds up the event loop for a few milliseconds. */
const SHOPS_PER_PAGE = 2500;
const FEW_SHOPS = 20;
const HASHES_PER_PAGE = 50_000;
/** No filter can equal a longer one. */
const MAX_ATTRIBUTE_LENGTH = 4000;

/** A page has each column as one text, which Postgres writes and V8 reads several times faster than rows or JSON. */
interface Column<Values> {
  readonly sql: string;
  read(text: string, count: number): Values;
}

/** It is cut far beyond what the API accepts, since plain SQL has no limits. */
function texts(value: string, length: number): Column<TextColumn> {
  return {
    sql: `string_agg(coalesce(replace(left(${value}, ${length}), '${ESCAPE}', '${ITSELF}'), '${NULL}'), '${BETWEEN}')`,
    read: (joined, count) => new TextColumn(joined, count),
  };
}

function eightBytes<Values>(bytes: string, view: new (buffer: ArrayBuffer) => Values): Column<Values> {
  return {
    sql: `encode(string_agg(${bytes}, ''), 'base64')`,
    read(base64) {
      const decoded = Buffer.from(base64, 'base64');
      return new view(new Uint8Array(endianness() === 'LE' ? decoded.swap64() : decoded).buffer);
    },
  };
}

const integers = (value: string): Column<BigInt64Array> => eightBytes(`int8send(${value})`, BigInt64Array);

/** Null becomes NaN. */
const numbers = (value: string): Column<Float64Array> =>
  eightBytes(`float8send(coalesce((${value})::float8, 'NaN'))`, Float64Array);

const HASHED = {
  id: integers('id'),
  hash: integers(`hash_record_extended(row(name, category_ids, address, area, city, region, country, postal_code,
    latitude, longitude, rating, review_count, avg_price, open_hours, special_hours, status, time_zone, source, hidden, updated_at,
    public_attributes::text), 1)`),
};

/** What the index takes from a shop. The hash must cover all of it. */
const INDEXED = {
  ...HASHED,
  name: texts('name', 1000),
  categoryIds: texts("array_to_string(category_ids, ' ')", 100_000),
  address: texts("concat_ws(' ', left(address, 1000), area)", 2000),
  // As one text, since most shops share it with many. Plain SQL may have put anything in it, so lengths tell the parts.
  town: texts(
    "concat(length(left(city, 500)), ' ', length(left(region, 500)), ' ', left(city, 500), left(region, 500), left(country, 500))",
    2000,
  ),
  postalCode: texts('postal_code', 500),
  openHours: texts('open_hours', 2001),
  specialHours: texts('special_hours', 2001),
  timeZone: texts('time_zone', 100),
  source: texts('source', 201),
  publicAttributes: texts('public_attributes::text', 2 ** 30),
  latitude: numbers('latitude'),
  longitude: numbers('longitude'),
  rating: numbers('rating'),
  reviewCount: numbers('review_count'),
  avgPrice: numbers('avg_price'),
  hidden: numbers('hidden::int'),
  status: numbers(`array_position('{${STATUSES}}', status) - 1`),
  updatedAt: numbers("round(date_part('epoch', updated_at) * 1000)"),
};

type Columns = typeof HASHED & Record<string, Column<unknown>>;

/** Some shops in order of id, with a list for each column. */
type PageOf<Wanted extends Columns> = { [Name in keyof Wanted]: ReturnType<Wanted[Name]['read']> };

export type ShopPage = PageOf<typeof INDEXED>;
type HashPage = PageOf<typeof HASHED>;

/** Gives undefined for a page that would be empty. */
type ReadPage<Page> = (given: string, isFew?: boolean) => Promise<Page | undefined>;

/** The city, region and country in a page's `town`. */
export function townOf(town: string): [string, string, string] {
  const [lengths = '', city, region] = /^(\d*) (\d*) /.exec(town) ?? [];
  const letters = [...town.slice(lengths.length)];
  const take = (length: string | undefined): string => letters.splice(0, Number(length)).join('');
  return [take(city), take(region), letters.join('')];
}

/** Reads shops for the index. Pages need not share a snapshot: a shop that changes meanwhile is in the log. */
export class ShopReader {
  private readonly shopsAfter: ReadPage<ShopPage>;
  private readonly hashesAfter: ReadPage<HashPage>;
  private readonly shopsAmong: ReadPage<ShopPage>;

  constructor(
    private readonly run: RunQuery,
    publicKeys: readonly string[],
  ) {
    const publicAttributes =
      publicKeys.length === 0
        ? sql`null::jsonb`
        : sql`(select jsonb_object_agg(key, attributes -> key) from unnest(${sql.param(publicKeys)}::text[]) key
            where length((attributes -> key)::text) <= ${MAX_ATTRIBUTE_LENGTH})`;
    const rows = (which: SQL): SQL =>
      sql`(select shops.*, ${publicAttributes} as public_attributes from ${shops} where ${which}) page`;
    const given = sql.placeholder('given');
    const after = (size: number): SQL =>
      rows(sql`id > ${given}::bigint order by id limit ${sql.raw(String(size))}`);
    this.shopsAfter = pageReader(run, INDEXED, after(SHOPS_PER_PAGE));
    this.hashesAfter = pageReader(run, HASHED, after(HASHES_PER_PAGE));
    this.shopsAmong = pageReader(run, INDEXED, rows(sql`id = any(${given}::text::bigint[]) order by id`));
  }

  count(): Promise<number> {
    return this.run((db) => db.$count(shops));
  }

  allShops(): AsyncGenerator<ShopPage> {
    return wholeTable(this.shopsAfter, SHOPS_PER_PAGE);
  }

  allHashes(): AsyncGenerator<HashPage> {
    return wholeTable(this.hashesAfter, HASHES_PER_PAGE);
  }

  /** `ids` must be sorted. Those that no shop has are left out. */
  shopsWithIds(ids: BigInt64Array): AsyncGenerator<ShopPage> {
    let from = 0;
    return readingAhead(() => {
      if (from >= ids.length) return undefined;
      const some = ids.subarray(from, from + SHOPS_PER_PAGE);
      from += SHOPS_PER_PAGE;
      return this.shopsAmong(`{${some.join()}}`, ids.length <= FEW_SHOPS);
    });
  }
}

/**
 * Every change asks for a page of a few shops, which takes longer to plan than to read, so that is prepared.
 * Other pages are planned each time: a plan that was kept from a small table could make them quadratic.
 */
function pageReader<Wanted extends Columns>(
  run: RunQuery,
  columns: Wanted,
  rows: SQL,
): ReadPage<PageOf<Wanted>> {
  const wanted = Object.entries(columns);
  const lists = Object.fromEntries(
    wanted.map(([name, column]) => [name, sql<string>`${sql.raw(column.sql)}`]),
  );
  const select = (db: Db) => db.select({ count: sql<number>`count(*)::int as indexed`, lists }).from(rows);
  const prepared = oncePerDb((db) => select(db).prepare('breakwater_index'));
  return async (given, isFew = false) => {
    const [row] = await run((db) => (isFew ? prepared(db) : select(db)).execute({ given }));
    if (!row?.count) return undefined;
    return Object.fromEntries(
      wanted.map(([name, { read }]) => [name, read(row.lists[name] as string, row.count)]),
    ) as PageOf<Wanted>;
  };
}

function wholeTable<Page extends HashPage>(pageAfter: ReadPage<Page>, size: number): AsyncGenerator<Page> {
  return readingAhead((last, isFirst) =>
    isFirst || last?.id.length === size ? pageAfter(String(last?.id.at(-1) ?? 0)) : undefined,
  );
}

/** Asks for each page before it gives out the last, so that Postgres and this node work side by side. */
async function* readingAhead<Page>(
  next: (last: Page | undefined, isFirst: boolean) => Promise<Page | undefined> | undefined,
): AsyncGenerator<Page> {
  for (let coming = next(undefined, true); coming; ) {
    const page: Page | undefined = await coming;
    coming = next(page, false);
    // Its failure is met when it is awaited, which it may never be.
    coming?.catch(() => {});
    if (page) yield page;
  }
}
