const WORDS = [
  'Golden',
  'Harbour',
  'Corner',
  'Maple',
  'Royal',
  'Urban',
  'Lucky',
  'Café',
  'North',
  'Silver',
  '火锅',
];
const TRADES = ['Bakery', 'Books', 'Kitchen', 'Cycles', 'Market', 'Brewing', 'Flowers'];

export const CATEGORIES = 40;

/** Shop number `n`, the same in every run. Shops lie in 500 towns of about 20 km across. */
export function shopOf(n) {
  const town = (n * 7) % 500;
  const spread = (prime) => (((n * prime) % 20_011) - 10_000) / 100_000;
  const round = (degrees) => Number(degrees.toFixed(6));
  return {
    id: String(n),
    name: `${WORDS[n % 11]} ${TRADES[n % 7]} ${((n * 2_654_435_761) % 36 ** 6).toString(36)}`,
    address: `${1 + (n % 300)} ${WORDS[(n >> 2) % 7]} Street`,
    city: `Town ${town}`,
    location: {
      latitude: round(-50 + (town % 25) * 4.5 + spread(7919)),
      longitude: round(-170 + Math.floor(town / 25) * 17 + spread(104_729)),
    },
    rating: ((n * 13) % 51) / 10,
    reviewCount: (n * 37) % 5000,
    avgPrice: 5 + ((n * 11) % 200),
    categories: [1 + (n % 13), 14 + (n % 27)].map((id) => ({ id: String(id), name: `Category ${id}` })),
  };
}

export async function insertShops(sql, count) {
  await sql`insert into categories (id, name) select n, 'Category ' || n from generate_series(1, ${CATEGORIES}::int) n`;
  for (let done = 0; done < count; done += 10_000) {
    const rows = Array.from({ length: Math.min(10_000, count - done) }, (_, index) => {
      const { location, categories, reviewCount, avgPrice, ...plain } = shopOf(done + index + 1);
      return {
        ...plain,
        ...location,
        review_count: reviewCount,
        avg_price: avgPrice,
        category_ids: categories.map(({ id }) => id),
      };
    });
    const columns = sql(Object.keys(rows[0]));
    await sql`insert into shops (${columns}) select ${columns} from json_populate_recordset(null::shops, ${JSON.stringify(rows)}::text::json)`;
  }
  await sql`vacuum analyze shops`;
}

/** Draws ids with probability 1/rank. The popular ones are scattered over the table. */
export function zipf(count, random) {
  const cumulative = new Float64Array(count);
  for (let rank = 0, total = 0; rank < count; rank++) {
    total += 1 / (rank + 1);
    cumulative[rank] = total;
  }
  return () => {
    const target = random.next() * cumulative[count - 1];
    let [low, high] = [0, count - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (cumulative[middle] < target) low = middle + 1;
      else high = middle;
    }
    return 1 + ((low * 7919) % count);
  };
}
