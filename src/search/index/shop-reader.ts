import { type SQL, sql } from 'drizzle-orm';
import type { RunQuery } from '../../cache/index.js';
import { shops } from '../../catalog/tables.js';
import { rowsOf } from '../../db/database.js';

/** Each page is parsed in one go, and holds up the event loop for a few milliseconds. */
const SHOPS_PER_PAGE = 2500;
const HASHES_PER_PAGE = 20_000;
/** No filter can equal a longer one. */
const MAX_ATTRIBUTE_LENGTH = 4000;

/** What the index takes from a shop. Text is cut far beyond what the API accepts, since plain SQL has no limits. */
interface IndexedShop {
  id: string;
  hash: number;
  name: string | null;
  /** Between spaces. */
  categoryIds: string;
  addressAndArea: string;
  city: string;
  region: string;
  country: string;
  postalCode: string;
  latitude: number | null;
  longitude: number | null;
  rating: number | null;
  reviewCount: number | null;
  avgPrice: number | null;
  openHours: string | null;
  timeZone: string | null;
  source: string | null;
  hidden: boolean;
  updatedAt: number;
  publicAttributes: Record<string, unknown> | null;
}

/** Some shops in order of id, with a list for each column. Postgres writes and V8 parses that much faster than rows. */
export type ShopPage = { [Column in keyof IndexedShop]: IndexedShop[Column][] };
export type HashPage = Pick<ShopPage, 'id' | 'hash'>;

/** Reads shops for the index. */
export class ShopReader {
  private readonly columns: Record<keyof IndexedShop, SQL>;

  constructor(
    private readonly run: RunQuery,
    publicKeys: readonly string[],
  ) {
    const publicAttributes =
      publicKeys.length === 0
        ? sql`null::jsonb`
        : sql`(select jsonb_object_agg(key, attributes -> key) from unnest(${sql.param(publicKeys)}::text[]) key
            where length((attributes -> key)::text) <= ${MAX_ATTRIBUTE_LENGTH})`;
    this.columns = {
      id: sql`id::text`,
      // Its upper 53 bits, which a number can hold.
      hash: sql`hash_record_extended(row(name, category_ids, address, area, city, region, country, postal_code,
        latitude, longitude, rating, review_count, avg_price, open_hours, time_zone, source, hidden, updated_at,
        ${publicAttributes}), 1) >> 11`,
      name: sql`left(name, 1000)`,
      categoryIds: sql`array_to_string(category_ids, ' ')`,
      addressAndArea: sql`concat_ws(' ', left(address, 1000), left(area, 1000))`,
      city: sql`coalesce(left(city, 500), '')`,
      region: sql`coalesce(left(region, 500), '')`,
      country: sql`coalesce(left(country, 500), '')`,
      postalCode: sql`coalesce(left(postal_code, 500), '')`,
      latitude: sql`latitude`,
      longitude: sql`longitude`,
      rating: sql`rating`,
      reviewCount: sql`review_count`,
      avgPrice: sql`avg_price`,
      openHours: sql`left(open_hours, 2001)`,
      timeZone: sql`left(time_zone, 100)`,
      source: sql`left(source, 201)`,
      hidden: sql`hidden`,
      updatedAt: sql`round(date_part('epoch', updated_at) * 1000)::bigint`,
      publicAttributes,
    };
  }

  count(): Promise<number> {
    return this.run((db) => db.$count(shops));
  }

  /** Pages need not share a snapshot: a shop that changes meanwhile is in the log. */
  allShops(): AsyncGenerator<ShopPage> {
    return this.wholeTable(this.columns, SHOPS_PER_PAGE);
  }

  allHashes(): AsyncGenerator<HashPage> {
    return this.wholeTable({ id: this.columns.id, hash: this.columns.hash }, HASHES_PER_PAGE);
  }

  /** `ids` must be sorted. Those that no shop has are left out. */
  shopsWithIds(ids: BigInt64Array): AsyncGenerator<ShopPage> {
    let from = 0;
    return readingAhead(() => {
      if (from >= ids.length) return undefined;
      const some = ids.subarray(from, from + SHOPS_PER_PAGE);
      from += SHOPS_PER_PAGE;
      return this.page(this.columns, sql`id = any(${`{${some.join()}}`}::bigint[]) order by id`);
    });
  }

  private wholeTable<Page extends HashPage>(
    columns: Record<keyof Page, SQL>,
    size: number,
  ): AsyncGenerator<Page> {
    return readingAhead((last) => {
      if (last && last.id.length < size) return undefined;
      return this.page(columns, sql`id > ${last?.id.at(-1) ?? '0'}::bigint order by id limit ${size}`);
    });
  }

  private async page<Page>(columns: Record<keyof Page, SQL>, which: SQL): Promise<Page> {
    const lists = Object.entries<SQL>(columns).map(
      ([name, value]) => sql`${sql.raw(`'${name}'`)}, coalesce(array_agg(${value}), '{}')`,
    );
    const statement = sql`select json_build_object(${sql.join(lists, sql`, `)})::text as indexed
      from (select * from ${shops} where ${which}) page`;
    const [row] = await this.run((db) => rowsOf<{ indexed: string }>(db, statement));
    return JSON.parse(row?.indexed ?? '');
  }
}

/** Asks for each page before it gives out the last, so that Postgres and this node work side by side. */
async function* readingAhead<Page>(
  after: (last: Page | undefined) => Promise<Page> | undefined,
): AsyncGenerator<Page> {
  for (let coming = after(undefined); coming; ) {
    const page: Page = await coming;
    coming = after(page);
    // Its failure is met when it is awaited, which it may never be.
    coming?.catch(() => {});
    yield page;
  }
}
