import { endianness } from 'node:os';
import { type SQL, sql } from 'drizzle-orm';
import type { RunQuery } from '../../cache/index.js';
import { shops } from '../../catalog/tables.js';
import { rowsOf } from '../../db/database.js';

/** A page is taken apart in one go, which holds up the event loop for a few milliseconds. */
const SHOPS_PER_PAGE = 2500;
const HASHES_PER_PAGE = 50_000;
/** No filter can equal a longer one. */
const MAX_ATTRIBUTE_LENGTH = 4000;

/** A page has each column as one text, which Postgres writes and V8 reads several times faster than rows or JSON. */
interface Column<Values> {
  readonly sql: string;
  read(text: string): Values;
}

/** Texts are joined by an escape character and a letter, so that any text can stand between. */
const [ESCAPE, BETWEEN, NULL, ITSELF] = ['\x01', '\x01b', '\x01n', '\x01e'];

/** It is cut far beyond what the API accepts, since plain SQL has no limits. */
function texts(value: string, length: number): Column<(string | null)[]> {
  return {
    sql: `string_agg(coalesce(replace(left(${value}, ${length}), '${ESCAPE}', '${ITSELF}'), '${NULL}'), '${BETWEEN}')`,
    read(joined) {
      const values = joined.split(BETWEEN);
      if (joined.includes(ITSELF))
        return values.map((text) => (text === NULL ? null : text.replaceAll(ITSELF, ESCAPE)));
      return joined.includes(NULL) ? values.map((text) => (text === NULL ? null : text)) : values;
    },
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
    latitude, longitude, rating, review_count, avg_price, open_hours, time_zone, source, hidden, updated_at,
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
  timeZone: texts('time_zone', 100),
  source: texts('source', 201),
  publicAttributes: texts('public_attributes::text', 2 ** 30),
  latitude: numbers('latitude'),
  longitude: numbers('longitude'),
  rating: numbers('rating'),
  reviewCount: numbers('review_count'),
  avgPrice: numbers('avg_price'),
  hidden: numbers('hidden::int'),
  updatedAt: numbers("round(date_part('epoch', updated_at) * 1000)"),
};

type Columns = typeof HASHED & Record<string, Column<unknown>>;

/** Some shops in order of id, with a list for each column. */
type PageOf<Wanted extends Columns> = { [Name in keyof Wanted]: ReturnType<Wanted[Name]['read']> };

export type ShopPage = PageOf<typeof INDEXED>;

/** The city, region and country in a page's `town`. */
export function townOf(town: string): [string, string, string] {
  const [lengths = '', city, region] = /^(\d*) (\d*) /.exec(town) ?? [];
  const letters = [...town.slice(lengths.length)];
  const take = (length: string | undefined): string => letters.splice(0, Number(length)).join('');
  return [take(city), take(region), letters.join('')];
}

/** Reads shops for the index. Pages need not share a snapshot: a shop that changes meanwhile is in the log. */
export class ShopReader {
  private readonly publicAttributes: SQL;

  constructor(
    private readonly run: RunQuery,
    publicKeys: readonly string[],
  ) {
    this.publicAttributes =
      publicKeys.length === 0
        ? sql`null::jsonb`
        : sql`(select jsonb_object_agg(key, attributes -> key) from unnest(${sql.param(publicKeys)}::text[]) key
            where length((attributes -> key)::text) <= ${MAX_ATTRIBUTE_LENGTH})`;
  }

  count(): Promise<number> {
    return this.run((db) => db.$count(shops));
  }

  allShops(): AsyncGenerator<ShopPage> {
    return this.wholeTable(INDEXED, SHOPS_PER_PAGE);
  }

  allHashes(): AsyncGenerator<PageOf<typeof HASHED>> {
    return this.wholeTable(HASHED, HASHES_PER_PAGE);
  }

  /** `ids` must be sorted. Those that no shop has are left out. */
  shopsWithIds(ids: BigInt64Array): AsyncGenerator<ShopPage> {
    let from = 0;
    return readingAhead(() => {
      if (from >= ids.length) return undefined;
      const some = ids.subarray(from, from + SHOPS_PER_PAGE);
      from += SHOPS_PER_PAGE;
      return this.page(INDEXED, sql`id = any(${`{${some.join()}}`}::bigint[]) order by id`);
    });
  }

  private wholeTable<Wanted extends Columns>(columns: Wanted, size: number): AsyncGenerator<PageOf<Wanted>> {
    return readingAhead((last, isFirst) => {
      const ids = last?.id as BigInt64Array | undefined;
      if (!isFirst && ids?.length !== size) return undefined;
      return this.page(columns, sql`id > ${String(ids?.at(-1) ?? 0)}::bigint order by id limit ${size}`);
    });
  }

  /** Undefined if it would be empty. */
  private async page<Wanted extends Columns>(
    columns: Wanted,
    which: SQL,
  ): Promise<PageOf<Wanted> | undefined> {
    const wanted = Object.entries(columns);
    const lists = sql.raw(wanted.map(([name, column]) => `${column.sql} as "${name}"`).join(', '));
    const statement = sql`select count(*)::int as indexed, ${lists}
      from (select shops.*, ${this.publicAttributes} as public_attributes from ${shops} where ${which}) page`;
    const [row] = await this.run((db) => rowsOf<Record<string, string>>(db, statement));
    if (!row?.indexed) return undefined;
    return Object.fromEntries(
      wanted.map(([name, { read }]) => [name, read(row[name] as string)]),
    ) as PageOf<Wanted>;
  }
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
