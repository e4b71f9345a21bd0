/*
 * What docs/reference/search.md says, done by trying every shop. It shares no code with the product, and
 * knows only the scripts, hours and zones that made-up.ts uses. A shop is a row of the table.
 */

const RADIANS = Math.PI / 180;
const EARTH_RADIUS = 6_371_008.8;

/** Keeps the result for each list of arguments. */
function remembered(work) {
  const known = new Map();
  return (a, b, c) => {
    const key = work.length === 1 ? a : `${a} ${b} ${c}`;
    if (!known.has(key)) known.set(key, work(a, b, c));
    return known.get(key);
  };
}

const compare = (a, b) => (a > b) - (a < b);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups];
}

const plain = (text) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().replaceAll('ß', 'ss');
const fold = remembered((text) =>
  plain(text ?? '')
    .replaceAll("'", '')
    .replace(/[-. ]+/g, ' ')
    .trim(),
);
const isUnspaced = (word) => /\p{sc=Han}/u.test(word);
const wordsOf = remembered((text) => fold(text).match(/\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? []);
const spellingsOf = remembered((name) => [name, name?.replace(/[-.&]|(?<=\p{sc=Han}) +/gu, '')].map(fold));
const postcodesOf = ({ postal_code }) => [fold(postal_code), fold(postal_code).replaceAll(' ', '')];

/** By trying every edit. Both are lists of letters. */
function isWithin(typed, word, typos, whole) {
  const at = typed.findIndex((letter, index) => letter !== word[index]);
  if (at < 0) return !whole || word.length - typed.length <= typos;
  if (typos === 0) return false;
  const [a, b] = [typed.slice(at), word.slice(at)];
  const isSwap = a.length > 1 && a[0] === b[1] && a[1] === b[0];
  return [[1, 1], [1, 0], [0, 1], ...(isSwap ? [[2, 2]] : [])].some(
    ([i, j]) => j <= b.length && isWithin(a.slice(i), b.slice(j), typos - 1, whole),
  );
}

function typosIn(typed, forgives) {
  const letters = forgives ? [...typed.replace(/\d/g, '')].length : 0;
  return letters >= 9 ? 2 : letters >= 5 ? 1 : 0;
}

const begins = remembered((typed, word, forgives) =>
  isUnspaced(typed) ? word.includes(typed) : isWithin([...typed], [...word], typosIn(typed, forgives), false),
);
/** Where a word may begin anywhere, it is whole if it runs to the end. */
const isWhole = remembered((typed, word, forgives) =>
  isUnspaced(typed)
    ? word.endsWith(typed)
    : isWithin([...typed], [...word], Math.min(typosIn(typed, forgives), 1), true),
);

const nameWordsOf = remembered((name) => spellingsOf(name).flatMap(wordsOf));
const nameContains = ({ name }, text) => spellingsOf(name).some((each) => each.includes(fold(text)));

function rankOf({ name }, query, forgives) {
  const [typed, words, phrase, folded] = [wordsOf(query), nameWordsOf(name), fold(query), fold(name)];
  const has = (test) => (each) => words.some((word) => test(each, word, forgives));
  const isLone = typed.length === 1 && typosIn(typed[0], forgives) > 0 && !isUnspaced(typed[0]);
  const startsWell = (test) =>
    isLone && words.length > 0 && folded.startsWith(words[0]) && test(typed[0], words[0], forgives);
  return [
    folded === phrase || (folded === words[0] && startsWell(isWhole)),
    typed.length > 0 && typed.every(has(isWhole)),
    folded.startsWith(phrase) || startsWell(begins),
    typed.length > 0 && typed.every(has(begins)),
    typed.some(has(begins)),
    true,
  ].indexOf(true);
}

/** Through a sphere of radius 1. */
function chordBetween(...points) {
  const [a, b] = points.map(({ latitude, longitude }) => [
    Math.cos(latitude * RADIANS) * Math.cos(longitude * RADIANS),
    Math.cos(latitude * RADIANS) * Math.sin(longitude * RADIANS),
    Math.sin(latitude * RADIANS),
  ]);
  return Math.hypot(...a.map((each, axis) => each - b[axis]));
}

export const metersBetween = (a, b) => 2 * EARTH_RADIUS * Math.asin(Math.min(chordBetween(a, b) / 2, 1));

/** 180 and -180 are two edges, and a view that ends at one does not take in the other. */
function isInside({ latitude, longitude }, bounds) {
  if (latitude === null || latitude < bounds.south || latitude > bounds.north) return false;
  const [west, east] = [bounds.west, bounds.east].map((edge) =>
    Math.abs(edge) <= 180 ? edge : edge - 360 * Math.round(edge / 360),
  );
  if (bounds.east - bounds.west >= 360) return true;
  return west > east ? longitude >= west || longitude <= east : longitude >= west && longitude <= east;
}

export const HOURS = {
  '24/7': () => true,
  'Mo-Fr 09:00-18:00': (day, hour) => day >= 1 && day <= 5 && hour >= 9 && hour < 18,
  '18:00-08:00': (_day, hour) => hour >= 18 || hour < 8,
  'by appointment': () => false,
};
/** Hours east of UTC, in January. */
export const ZONES = { 'Asia/Dubai': 4, 'America/Lima': -5, 'Nowhere/Known': undefined };

function isOpen({ open_hours, time_zone, longitude }, time) {
  // Only shops in Paris and Tokyo, and those with no location, have hours and no zone.
  const offset = time_zone ? ZONES[time_zone] : longitude === null ? undefined : longitude < 100 ? 1 : 9;
  if (!open_hours || offset === undefined) return false;
  const local = new Date(Date.parse(time) + offset * 3_600_000);
  return HOURS[open_hours](local.getUTCDay(), local.getUTCHours());
}

const equalAfterFolding = (column) => (shop, value) => !fold(value) || fold(shop[column]) === fold(value);
const inAny = (shop, ids) => ids.some((id) => shop.category_ids.includes(id));
const sortedJson = (value) => JSON.stringify(value, ['a', 'b']);

export const CONDITIONS = {
  query(shop, query, { categories, forgives }) {
    if (wordsOf(query).length === 0) return nameContains(shop, query);
    const texts = [shop.address, shop.area, shop.city, shop.region, shop.country, ...postcodesOf(shop)];
    const ofCategories = categories.filter(({ id }) => inAny(shop, [id])).map(({ name }) => name);
    const words = [...nameWordsOf(shop.name), ...[...texts, ...ofCategories].flatMap(wordsOf)];
    return wordsOf(query).every((typed) => words.some((word) => begins(typed, word, forgives)));
  },
  text: nameContains,
  categoryId: (shop, id) => inAny(shop, [id]),
  categoryIds: inAny,
  excludeCategoryIds: (shop, ids) => !inAny(shop, ids),
  city: equalAfterFolding('city'),
  region: equalAfterFolding('region'),
  country: equalAfterFolding('country'),
  postalCode: (shop, code) => postcodesOf(shop).includes(fold(code)),
  minRating: ({ rating }, least) => rating !== null && rating >= least,
  minPrice: ({ avg_price }, least) => avg_price !== null && avg_price >= least,
  maxPrice: ({ avg_price }, most) => avg_price !== null && avg_price <= most,
  openAt: (shop, time) => shop.status === 'OPERATING' && isOpen(shop, time),
  status: (shop, statuses) => statuses.includes(shop.status),
  hasLocation: (shop, has) => (shop.latitude !== null) === has,
  near: (shop, near) => shop.latitude !== null && !(metersBetween(shop, near) > near.radiusMeters),
  bounds: isInside,
  attributes: ({ attributes }, wanted) =>
    Object.keys(wanted).every((key) => sortedJson(attributes?.[key]) === sortedJson(wanted[key])),
  updatedSince: (shop, time) => shop.updated_at >= new Date(time),
  source: (shop, source) => shop.source === source,
  externalId: (shop, id) => shop.external_id === id,
  hidden: (shop, hidden) => shop.hidden === hidden,
  includeHidden: (shop, includes) => includes || !shop.hidden,
};

const nullLast = (value, sign) => (value === null ? Number.POSITIVE_INFINITY : sign * value);

export const SORT_KEYS = {
  RELEVANCE: (shop, { query }, forgives) => rankOf(shop, query, forgives),
  // Shops that are as far away to within micrometres go by id.
  DISTANCE_ASC: (shop, { near }) => Math.round(chordBetween(shop, near) * 2 ** 40),
  RATING_DESC: (shop) => nullLast(shop.rating, -1),
  REVIEWS_DESC: (shop) => nullLast(shop.review_count, -1),
  PRICE_ASC: (shop) => nullLast(shop.avg_price, 1),
  PRICE_DESC: (shop) => nullLast(shop.avg_price, -1),
  // UTF-8 sorts as code points do.
  NAME_ASC: ({ name }) =>
    name === null ? 'z' : Buffer.from([...plain(name)].slice(0, 200).join('')).toString('hex'),
};

/** All the matches, in order. */
export function search({ shops, categories }, filter, orderBy) {
  const conditions = Object.entries({ includeHidden: false, ...filter });
  const matching = (forgives) =>
    shops.filter((shop) =>
      conditions.every(([name, value]) => CONDITIONS[name](shop, value, { categories, forgives })),
    );
  const exact = matching(false);
  const forgives = exact.length === 0 && filter.query !== undefined;
  const keyOf = SORT_KEYS[orderBy ?? (filter.near ? 'DISTANCE_ASC' : filter.query && 'RELEVANCE')];
  const found = (forgives ? matching(true) : exact)
    .map((shop) => ({ shop, key: keyOf?.(shop, filter, forgives) ?? 0, id: BigInt(shop.id) }))
    .sort((a, b) => compare(a.key, b.key) || compare(a.id, b.id));
  return { shops: found.map(({ shop }) => shop), forgives };
}

const largestFirst = (groups) => groups.sort(([a, m], [b, n]) => n.length - m.length || compare(a, b));
const commonest = (texts) => largestFirst(groupsOf(texts.filter(fold), String))[0]?.[0] ?? null;

export function facetOf(values) {
  return largestFirst(groupsOf(values.filter(fold), fold)).map(([, alike]) => ({
    value: commonest(alike),
    count: alike.length,
  }));
}

/** From south to north, and then from west to east. `about` wraps the numbers that may be rounded. */
export function clustersOf(matches, bounds, zoom, about) {
  const squares = 4 * 2 ** Math.min(zoom, 22);
  const squareOf = ({ latitude, longitude }) => {
    // The grid ends just short of the poles, which are infinitely far away on a web map.
    const y = Math.asinh(Math.tan(latitude * RADIANS));
    const edge = Math.atanh(0.999_999);
    const row = Math.floor((Math.max(Math.min(y, edge), -edge) / (2 * Math.PI)) * squares);
    return row * squares + Math.min(Math.floor(((longitude + 180) / 360) * squares), squares - 1);
  };
  const inView = matches.filter((shop) => isInside(shop, bounds));
  return groupsOf(inView, squareOf)
    .sort(([a], [b]) => a - b)
    .map(([, shops]) => {
      const [latitudes, longitudes] = ['latitude', 'longitude'].map((axis) =>
        shops.map((shop) => shop[axis]),
      );
      const mean = (values) => about(sum(values) / values.length);
      const [south, north] = [Math.min(...latitudes), Math.max(...latitudes)];
      return {
        count: shops.length,
        location: { latitude: mean(latitudes), longitude: mean(longitudes) },
        bounds: { south, north, west: Math.min(...longitudes), east: Math.max(...longitudes) },
        shop: shops.length === 1 ? { id: shops[0].id } : null,
      };
    });
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** `query` is the beginning of a name, or a name, a comma and at least four letters of a region. */
export function placesOf({ shops }, query, first, about) {
  const [typed, land] = query.split(',').map(fold);
  const fits = (shop, spellings) =>
    land === undefined
      ? spellings.some((each) => each.startsWith(typed))
      : spellings.includes(typed) && wordsOf(shop.region).some((word) => word.startsWith(land));
  const named = shops
    .filter((shop) => !shop.hidden)
    .flatMap((shop) => [
      ...(fits(shop, [fold(shop.city)]) ? [{ ...shop, name: shop.city }] : []),
      ...(fits(shop, postcodesOf(shop)) ? [{ ...shop, name: shop.postal_code.replace(/-\d{4}$/, '') }] : []),
    ]);
  const keyOf = ({ name, region, country }) => [name, region, country].map(fold).join('\0');
  return largestFirst(groupsOf(named, keyOf))
    .map(([, all]) => [all, all.filter((shop) => shop.latitude !== null)])
    .filter(([, located]) => located.length > 0)
    .slice(0, first)
    .map(([all, located]) => {
      const [name, region, country] = ['name', 'region', 'country'].map((column) =>
        commonest(all.map((shop) => shop[column])),
      );
      const [sine, cosine] = [Math.sin, Math.cos].map((of) =>
        median(located.map((shop) => of(shop.longitude * RADIANS))),
      );
      const latitude = about(median(located.map((shop) => shop.latitude)));
      const longitude = about(Math.atan2(sine, cosine) / RADIANS);
      return { name, region, country, shopCount: all.length, location: { latitude, longitude } };
    });
}
