import { awayFrom, clusteredShopOf, drawCategory, METERS_PER_DEGREE } from './clustered-shops.js';
import { post } from './requests.js';

export const PAGE_SIZE = 20;
export const RADIANS = Math.PI / 180;
const NODE = 'node { id name address rating location { latitude longitude } }';

const FACETS = 'totalCount facets { categories { category { id name } count } cities { value count } }';

/** What is asked about a filter. */
const QUESTIONS = {
  page(filter) {
    const search = `searchShops(filter: $filter, first: ${PAGE_SIZE}${filter.bounds ? ', orderBy: RATING_DESC' : ''})`;
    return [
      `query ($filter: ShopFilter) { ${search} { edges { ${filter.near ? 'distanceMeters ' : ''}${NODE} } } }`,
      { filter },
    ];
  },
  facets: ({ bounds }) => [
    `query ($filter: ShopFilter) { searchShops(filter: $filter) { ${FACETS} } }`,
    { filter: { bounds } },
  ],
  clusters: (view) => [
    'query ($bounds: BoundsInput!, $zoom: Int!) { shopClusters(bounds: $bounds, zoom: $zoom) { count location { latitude longitude } } }',
    view,
  ],
};

/** `question` names one of those, or makes a document and its variables. */
export function search(filter, check, question = 'page') {
  const [query, variables] = (QUESTIONS[question] ?? question)(filter);
  return post(query, JSON.stringify(variables), check);
}

/** Up to a kilometre from a shop, to the centimetre, so that no position comes twice. */
const visitorOf = (id, random) =>
  awayFrom(clusteredShopOf(id).location, 1000 * Math.sqrt(random.next()), random);

/** Each makes a filter from a popular shop's id. */
export const FILTERS = {
  near: (id, random) => ({ near: visitorOf(id, random) }),
  within: (id, random) => ({ near: { ...visitorOf(id, random), radiusMeters: 5000 } }),
  category: (id, random) => ({ near: visitorOf(id, random), categoryId: String(drawCategory(random)) }),
  /** From 500 m to 50 km wide, each doubling as likely as the next, on screens of any shape. */
  map(id, random) {
    const { latitude, longitude } = visitorOf(id, random);
    const half = (250 * 100 ** random.next()) / METERS_PER_DEGREE;
    const [up, across] = [half * (0.5 + random.next()), half / Math.cos((latitude * Math.PI) / 180)];
    const [west, east] = [Math.max(longitude - across, -180), Math.min(longitude + across, 180)];
    return { bounds: { south: latitude - up, west, north: latitude + up, east } };
  },
  filtered: (id, random) => ({
    near: visitorOf(id, random),
    minRating: random.pick([3.5, 4, 4.5]),
    maxPrice: random.pick([20, 40, 70]),
    excludeCategoryIds: [String(drawCategory(random))],
  }),
  /** Any minute of one week at which the sun's time there is from 08:00 to 23:00. */
  open(id, random) {
    const near = visitorOf(id, random);
    const minute = 1440 * random.below(7) + 480 + random.below(900) - Math.round(near.longitude * 4);
    return { near, openAt: new Date(Date.UTC(2026, 6, 6, 0, minute)).toISOString() };
  },
  /** A screen of 1,280 by 800 pixels, at any zoom from a continent's to a street's. */
  screen(id, random) {
    const { latitude, longitude } = visitorOf(id, random);
    const zoom = 4 + random.below(13);
    const across = (640 * 360) / 256 / 2 ** zoom;
    const latitudeAt = (pixels) =>
      Math.atan(Math.sinh(Math.asinh(Math.tan(latitude * RADIANS)) + (pixels / 640) * across * RADIANS)) /
      RADIANS;
    const [west, east] = [Math.max(longitude - across, -180), Math.min(longitude + across, 180)];
    return { bounds: { south: latitudeAt(-400), west, north: latitudeAt(400), east }, zoom };
  },
  name: (id, random) => ({
    text: clusteredShopOf(id)
      .name.slice(0, 3 + random.below(10))
      .trim(),
  }),
};
