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

export const categoryOf = (id) => ({ id: String(id), name: `Category ${id}` });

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
    categories: [1 + (n % 13), 14 + (n % 27)].map(categoryOf),
  };
}

export function* csvLines(count, note = 'note') {
  yield 'id,name,category,address,city,latitude,longitude,rating,reviews,price,notes\n';
  for (let n = 1; n <= count; n++) {
    const { name, categories, address, city, location, rating, reviewCount, avgPrice } = shopOf(n);
    const kinds = categories.map((category) => category.name).join(';');
    yield `${[`e${n}`, name, kinds, address, city, location.latitude, location.longitude, rating, reviewCount, avgPrice, `${note} ${n}`]}\n`;
  }
}
