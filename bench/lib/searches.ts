import { awayFrom, clusteredShopOf, drawCategory, METERS_PER_DEGREE } from './clustered-shops.js';
import { post } from './requests.js';

export const PAGE_SIZE = 20;
const NODE = 'node { id name address rating location { latitude longitude } }';

function queryOf({ near, bounds }) {
  const search = `searchShops(filter: $filter, first: ${PAGE_SIZE}${bounds ? ', orderBy: RATING_DESC' : ''})`;
  return `query ($filter: ShopFilter) { ${search} { edges { ${near ? 'distanceMeters ' : ''}${NODE} } } }`;
}

export const search = (filter, check) => post(queryOf(filter), JSON.stringify({ filter }), check);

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
  name: (id, random) => ({
    text: clusteredShopOf(id)
      .name.slice(0, 3 + random.below(10))
      .trim(),
  }),
};
