/*
 * What docs/reference/search.md says, done by trying every shop. It shares no code with the product, and
 * knows only the scripts, hours and zones that made-up.ts uses. A shop is a row of the table.
 */

import {
  fold,
  hasQuery,
  nameContains,
  plain,
  postcodesOf,
  rankOf,
  readingsOf,
  wordsOf,
} from './typed-model.js';

const RADIANS = Math.PI / 180;
const EARTH_RADIUS = 6_371_008.8;

const compare = (a, b) => (a > b) - (a < b);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups];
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

const CONDITIONS = {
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
  locationAccuracy: (shop, wanted) =>
    shop.latitude !== null && (shop.location_accuracy ?? 'GIVEN') === wanted,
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
  RELEVANCE: (shop, _filter, reading) => rankOf(shop, reading),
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

/** All the matches, in order, and how the query was read to find them. */
export function search({ shops, categories }, { query, ...filter }, orderBy) {
  const meeting = (conditions) =>
    shops.filter((shop) =>
      Object.entries(conditions).every(([name, value]) => CONDITIONS[name](shop, value)),
    );
  const { includeHidden = false, hidden } = filter;
  const visible = meeting({ includeHidden, ...(hidden !== undefined && { hidden }) });
  const matching = (among, reading) =>
    among.filter((shop) => hasQuery(shop, reading.query, { ...reading, categories }));
  let [found, reading] = [meeting({ includeHidden, ...filter }), undefined];
  if (query !== undefined) {
    const among = found;
    for (reading of readingsOf(query, (each) => matching(visible, each).length)) {
      found = matching(among, reading);
      if (found.length > 0) break;
    }
  }
  const keyOf = SORT_KEYS[orderBy ?? (filter.near ? 'DISTANCE_ASC' : query && 'RELEVANCE')];
  const sorted = found
    .map((shop) => ({
      shop,
      key: keyOf?.(shop, filter, { ...reading, categories }) ?? 0,
      id: BigInt(shop.id),
    }))
    .sort((a, b) => compare(a.key, b.key) || compare(a.id, b.id));
  const isCorrected =
    found.length > 0 && query !== undefined && (reading.forgives || reading.query !== query);
  return { shops: sorted.map(({ shop }) => shop), reading, isCorrected };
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
    .filter((shop) => !shop.hidden && shop.status !== 'PERMANENTLY_CLOSED')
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
