import { range } from '../support/client.js';
import { HOURS, SORT_KEYS, ZONES } from './model.js';

const [PARIS, TOKYO] = [
  [48.85, 2.35],
  [35.68, 139.69],
];
/** The poles, the antimeridian, and corners of the grid. */
const SPOTS = [PARIS, PARIS, TOKYO, [90, 0], [-90, 180], [10, 180], [10, -180], [0, 0], [0, 90]];
const CITIES = ['Saint-Ouen', 'saint ouen', 'SAINT-OUEN', 'Saint Malo', 'Évry', 'Evry', '東京', ' ', null];
const POSTCODES = ['97201', '97201-1234', '97210', 'SW1A 1AA', 'sw1a 1aa', null];
const ODD_WORDS = [
  'Café',
  'STRAßE',
  "Max's",
  '&',
  '100%',
  'Ｂａｒ',
  '火锅',
  '海底捞火锅店',
  '𠮷野家',
  '𐐨𐐩𐐪𐐫𐐬𐐭',
  '🍺',
  '﨑',
];
const STATUSES = ['OPERATING', 'COMING_SOON', 'TEMPORARILY_CLOSED', 'PERMANENTLY_CLOSED'];
const TIMES = ['2027-01-04T09:30:00Z', '2027-01-08T17:15:30.000-05:00', '2027-01-03T23:00:00Z'];
const ATTRIBUTES = [
  { wifi: true },
  { wifi: null },
  { wifi: 1 },
  { wifi: -1, tags: ['x'] },
  { tags: ['x', 'y'] },
];
const PRIVATE_ATTRIBUTES = [{ margin: 1 }, { margin: 1, wifi: true }];

export const PUBLIC_ATTRIBUTES = 'wifi,tags';
export const CATEGORY_IDS = ['1', '2', '10', '9007199254740993'];

/** Shops and searches in which values often tie, and words are often a typo apart. */
export function madeUp(random) {
  const { pick, below, chance, next } = random;
  const maybe = (value) => (chance(0.15) ? null : value);
  const letters = (count) =>
    range(0, count)
      .map(() => pick([...'abcdeklmд']))
      .join('');
  const stems = range(0, 40).map(() => letters(2 + below(8)));
  const words = [...stems, ...range(0, 60).map(() => pick(stems) + letters(1 + below(4)))];
  const word = () => (chance(0.2) ? pick(ODD_WORDS) : words[Math.floor(next() ** 2 * words.length)]);
  const phrase = (most) =>
    range(0, below(most)).reduce((text) => text + pick([' ', ' ', ' ', '-', '. ']) + word(), word());

  /** On a grid half the time, where shops lie exactly on edges, on one another and at equal distances. */
  function around([latitude, longitude], degrees) {
    const isOnGrid = chance(0.5);
    const offset = () => (isOnGrid ? (below(3) - 1) * (360 / 4 ** 7) : (next() - 0.5) * degrees);
    const east = longitude + offset();
    return {
      latitude: Math.max(Math.min(latitude + offset(), 90), -90),
      longitude: Math.abs(east) > 180 ? east - 360 * Math.sign(east) : east,
    };
  }

  function shop() {
    const spot = maybe(pick(SPOTS));
    const hasKnownZone = [PARIS, null].includes(spot);
    return {
      name: chance(0.02) ? pick([null, `${'long '.repeat(40)}${word()}`]) : phrase(3),
      address: maybe(`${below(30)} ${word()}`),
      area: chance(0.2) ? word() : null,
      city: pick(CITIES),
      region: maybe(pick(['North Holland', 'north holland', 'Southmost'])),
      country: maybe(pick(['FR', 'JP'])),
      postal_code: pick(POSTCODES),
      ...(spot ? around(spot, 0.3) : { latitude: null, longitude: null }),
      open_hours: maybe(pick(Object.keys(HOURS))),
      status: chance(0.8) ? 'OPERATING' : pick(STATUSES),
      time_zone: hasKnownZone && chance(0.8) ? null : pick(Object.keys(ZONES)),
      rating: maybe(below(11) / 2),
      review_count: maybe(below(40)),
      avg_price: maybe(below(5) * 2.5),
      category_ids: CATEGORY_IDS.filter((_, place) => chance([0.6, 0.2, 0.1, 0.01][place])),
      attributes: maybe(pick([...ATTRIBUTES, ...PRIVATE_ATTRIBUTES])),
      source: maybe(pick(['a', 'ab'])),
      hidden: chance(0.1),
    };
  }

  function withTypo(text) {
    const all = [...text];
    const at = below(all.length);
    const [a = '', b = ''] = all.slice(at);
    all.splice(at, 2, pick([b + a, b, letters(1) + b, letters(1) + a + b]));
    return all.join('') || 'a';
  }

  function typed(text) {
    const begun = (each) => (chance(0.6) ? each : [...each].slice(0, 1 + below(9)).join(''));
    const mistyped = (each) =>
      /^[a-zд𐐨-𐐭]{5,}$/u.test(each) ? range(0, below(3)).reduce(withTypo, each) : each;
    const respelled = (each) =>
      chance(0.85)
        ? each
        : pick([`${each}s`, `the ${each}`, `and ${each}`, each.replace(/^[a-z]{3}/, '$& ')]);
    const all = text.split(' ').slice(0, 3).map(begun).map(mistyped).map(respelled);
    return all
      .join(chance(0.15) ? '' : ' ')
      .replace(/\p{L}{20,}/gu, (long) => [...long].slice(0, 20).join(''));
  }

  function view() {
    const spot = pick(SPOTS);
    const [a, b] = [around(spot, 0.4), around(spot, 0.4)];
    const [south, north] = [Math.min(a.latitude, b.latitude), Math.max(a.latitude, b.latitude)];
    const [middle, half] = [spot[1] + 360 * pick([0, 1, -1]), pick([0.07, 1, 100, 200]) + next() / 100];
    return pick([
      { south, north, west: a.longitude, east: b.longitude },
      { south: pick([south, -90]), north: pick([north, 90]), west: middle - half, east: middle + half },
    ]);
  }

  /** With how often each is used. `like` is a shop that there is. */
  const FILTERS = {
    query: [
      0.45,
      (like) =>
        typed(
          pick([
            like.name ?? '&',
            like.name ?? '%',
            phrase(2),
            `${word()} ${pick(['saint', 'sw1a1', '972', '锅', '野'])}`,
          ]),
        ),
    ],
    text: [0.12, ({ name }) => [...(name ?? 'a')].slice(below(3), 3 + below(9)).join('') || '%'],
    categoryId: [0.1, () => pick(CATEGORY_IDS)],
    categoryIds: [0.08, () => [...CATEGORY_IDS, '99'].filter(() => chance(0.4))],
    excludeCategoryIds: [0.08, () => CATEGORY_IDS.filter(() => chance(0.3))],
    city: [0.06, () => pick(['Saint Ouen', 'évry', '東京', 'saint', ' '])],
    region: [0.05, () => 'NORTH-HOLLAND'],
    country: [0.05, () => 'jp'],
    postalCode: [0.05, () => pick(['97201', 'SW1A1AA', 'Sw1a 1aa'])],
    minRating: [0.1, () => pick([0, 3, 4.75, 5])],
    minPrice: [0.06, () => pick([0, 5])],
    maxPrice: [0.06, () => pick([0, 7.5])],
    openAt: [0.12, () => pick(TIMES)],
    status: [0.08, () => STATUSES.filter(() => chance(0.6))],
    hasLocation: [0.05, () => chance(0.5)],
    locationAccuracy: [0.02, () => pick(['GIVEN', 'TOWN'])],
    near: [
      0.35,
      () => ({
        ...around(pick(SPOTS), 0.4),
        radiusMeters: pick([undefined, undefined, 3001, 20_003, 9e6, 3e7]),
      }),
    ],
    bounds: [0.2, view],
    attributes: [0.08, () => pick([...ATTRIBUTES, ...PRIVATE_ATTRIBUTES])],
    updatedSince: [0.05, (like) => like.updated_at.toISOString()],
    source: [0.05, () => 'a'],
    externalId: [0.03, (like) => like.external_id ?? 'none'],
    hidden: [0.05, () => chance(0.5)],
    includeHidden: [0.15, () => true],
  };

  function search(shops) {
    const like = pick(shops);
    const used = Object.entries(FILTERS).filter(([, [share]]) => chance(share));
    const filter = Object.fromEntries(used.map(([name, [, make]]) => [name, make(like)]));
    const needs = { RELEVANCE: 'query', DISTANCE_ASC: 'near' };
    const orders = Object.keys(SORT_KEYS).filter((order) => !needs[order] || filter[needs[order]]);
    return {
      filter,
      orderBy: chance(0.5) ? undefined : pick(orders),
      first: pick([1, 7, 20, 100]),
      bounds: view(),
      zoom: pick([0, 3, 9, 12, 15, 30]),
      place: pick(['s', 'Saint', 'ev', '東', '972', '97201-1', 'sw1a1', 'saint-ouen, holl', 'sw1a1aa, sout']),
      places: pick([1, 3, 50]),
    };
  }

  return { shop, search, phrase };
}

const COUNTS = '{ value count }';
const POINT = 'location { latitude longitude }';
const PAGE = `searchShops(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
  edges { cursor distanceMeters node { id } } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } }`;
const PAGE_VARIABLES = '$filter: ShopFilter, $orderBy: ShopOrder, $first: Int, $after: String';

/** Both take the variables that `search` makes. */
export const NEXT_PAGE = `query (${PAGE_VARIABLES}) { page: ${PAGE} }`;
export const EVERYTHING = `query (${PAGE_VARIABLES}, $bounds: BoundsInput!, $zoom: Int!, $place: String!, $places: Int) {
  page: ${PAGE}
  counts: searchShops(filter: $filter) {
    correctedQuery totalCount facets { categories { category { id } count } cities ${COUNTS} regions ${COUNTS} countries ${COUNTS} } }
  shopClusters(bounds: $bounds, zoom: $zoom, filter: $filter) { count ${POINT} bounds { south west north east } shop { id } }
  places(query: $place, first: $places) { name region country shopCount ${POINT} }
  categories { id shopCount } }`;
