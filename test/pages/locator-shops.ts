export const PLYMOUTH = { latitude: 50.37, longitude: -4.14 };
export const HOSTILE = '<img src=x onerror=alert(1)>';
/** A Monday, at noon in Plymouth. */
export const NOON = new Date('2027-07-05T11:00:20Z');

const [BAKERY, BOOKS, ODD] = [1, 2, 3];
const numbered = (count, shopOf) => Array.from({ length: count }, (_, index) => shopOf(index + 1));

/** Ids follow this order. 62 are on the map, all in Devon. The last, 65, has closed for good. */
const SHOPS = [
  {
    name: 'Harbour Bakery',
    ...PLYMOUTH,
    address: '1 The Quay',
    city: 'Plymouth',
    postal_code: 'PL1 2LS',
    country: 'GB',
    phone: '+44 (0)1752 000 111',
    website: 'www.harbour.example/bread',
    open_hours: 'Mo-Fr 07:00-15:00',
    category_ids: [BAKERY],
  },
  {
    name: 'Night Books',
    latitude: 50.388,
    longitude: -4.14,
    city: 'Plymouth',
    country: 'GB',
    open_hours: 'Mo-Su 18:00-02:00',
    category_ids: [BOOKS],
  },
  {
    name: `${HOSTILE} Trap`,
    latitude: 50.6,
    longitude: -4.4,
    ...Object.fromEntries(['address', 'city', 'phone', 'open_hours'].map((column) => [column, HOSTILE])),
    website: 'javascript:alert(1)',
    category_ids: [ODD],
  },
  { name: 'Secret Bakery', ...PLYMOUTH, city: 'Secretville', hidden: true, category_ids: [BAKERY] },
  { name: 'Roaming Van', address: '5 Fore Street', city: 'Totnes' },
  {
    name: null,
    latitude: 50.35,
    longitude: -3.58,
    location_accuracy: 'TOWN',
    address: '2 Duke Street',
    city: 'Dartmouth',
    status: 'TEMPORARILY_CLOSED',
    open_hours: '24/7',
  },
  ...numbered(25, (n) => ({
    name: `Stall ${n}`,
    latitude: 50.55,
    longitude: -4.0,
    city: 'Tavistock',
    category_ids: [ODD + n],
  })),
  ...numbered(33, (n) => ({
    name: `Exe Books ${n}`,
    latitude: 50.72 + n / 2000,
    longitude: -3.53,
    city: 'Exeter',
    category_ids: [BOOKS],
  })),
  { name: 'Old Harbour Bakery', ...PLYMOUTH, address: '9 The Quay', status: 'PERMANENTLY_CLOSED' },
];

export async function insertShops(sql) {
  await sql`insert into categories (name) values ('Bakery'), ('Books'), (${HOSTILE})`;
  await sql`insert into categories (name) select 'stall_kind_' || n from generate_series(1, 25) n`;
  for (const shop of SHOPS) await sql`insert into shops ${sql({ region: 'Devon', ...shop })}`;
}
