import assert from 'node:assert/strict';
import { zoneAt } from '../../src/catalog/hours/zones.js';
import { clusteredShopOf, hoursOf, METERS_PER_DEGREE } from './clustered-shops.js';
import { PAGE_SIZE, RADIANS } from './searches.js';

const fold = (text) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

function metersBetween(a, b) {
  const haversine = (degrees) => Math.sin((degrees * RADIANS) / 2) ** 2;
  const across = Math.cos(a.latitude * RADIANS) * Math.cos(b.latitude * RADIANS);
  const half = Math.sqrt(haversine(a.latitude - b.latitude) + across * haversine(a.longitude - b.longitude));
  return (2 * Math.asin(half) * METERS_PER_DEGREE) / RADIANS;
}

function isOpen({ id, latitude, longitude }, time) {
  const local = new Date(
    `${new Date(time).toLocaleString('sv', { timeZone: zoneAt(latitude, longitude) })}Z`,
  );
  const minute = ((local - Date.UTC(2001, 0, 1)) / 60_000) % 10_080;
  return hoursOf(id)?.week.some(([from, to]) =>
    [minute, minute + 10_080].some((each) => each >= from && each < to),
  );
}

function countsOf(keys) {
  const counts = {};
  for (const key of keys) if (key) counts[key] = (counts[key] ?? 0) + 1;
  return counts;
}

/** Checks answers to searches by looking at every shop. Each method throws unless the answer is right. */
export class BruteForce {
  constructor(count) {
    this.shops = Array.from({ length: count }, (_, index) => {
      const { name, city, location, rating, avgPrice, categories } = clusteredShopOf(index + 1);
      const [first, second] = categories.map(({ id }) => Number(id));
      return { id: index + 1, name: fold(name), city, ...location, rating, avgPrice, first, second };
    });
  }

  inView({ south, west, north, east }) {
    return this.shops.filter(
      ({ latitude: y, longitude: x }) => y >= south && y <= north && x >= west && x <= east,
    );
  }

  facets({ bounds }, { searchShops: { totalCount, facets } }) {
    const shops = this.inView(bounds);
    // The peer keeps apart the few towns that differ only by an accent.
    const cities = countsOf(facets.cities.flatMap(({ value, count }) => Array(count).fill(fold(value))));
    assert.deepEqual(
      [
        totalCount,
        cities,
        Object.fromEntries(facets.categories.map(({ category, count }) => [category.id, count])),
      ],
      [
        shops.length,
        countsOf(shops.map(({ city }) => fold(city))),
        countsOf(shops.flatMap(({ first, second }) => [first, second])),
      ],
    );
  }

  clusters({ bounds, zoom }, { shopClusters }) {
    const squareOf = ({ latitude, longitude }) =>
      [Math.asinh(Math.tan(latitude * RADIANS)) / RADIANS, longitude + 180].map((degrees) =>
        Math.floor((degrees / 90) * 2 ** zoom),
      );
    assert.deepEqual(
      Object.fromEntries(shopClusters.map(({ location, count }) => [squareOf(location), count])),
      countsOf(this.inView(bounds).map(squareOf)),
    );
  }

  /** Only Breakwater forgives typos, and the two rank differently. So the answer must be a full page of the exact matches, if there are any. */
  typed({ query }, { searchShops: { edges } }, _ratings, _slackOf, first = PAGE_SIZE) {
    const typedWords = fold(query).match(/[a-z\d]+/g) ?? [];
    // Only Breakwater looks into ideographs and categories.
    if (
      /[^ -~]/.test(fold(query)) ||
      typedWords.some((word) => 'category'.startsWith(word) || Number(word) < 41)
    )
      return;
    this.words ??= this.shops.map(({ id }) => {
      const { name, address, city, region, postalCode, country } = clusteredShopOf(id);
      return fold(` ${name} ${address} ${city} ${region} ${postalCode} ${country}`);
    });
    const matches = (words) => typedWords.every((word) => words.includes(` ${word}`));
    const count = this.words.filter(matches).length;
    const asTyped = edges.filter(({ node }) => matches(this.words[node.id - 1])).length;
    // On a full page, names in another spelling may come before addresses that match as typed.
    const isRespelled = ({ node }) =>
      !matches(this.words[node.id - 1]) &&
      typedWords.some((word) => fold(` ${clusteredShopOf(Number(node.id)).name}`).includes(` ${word[0]}`));
    const respelled = edges.length === first ? edges.filter(isRespelled).length : 0;
    assert(asTyped + respelled >= Math.min(count, first), `Only ${asTyped} of ${count} matches were found.`);
  }

  suggestions({ variables: { typed, near } }, data) {
    this.typed({ query: typed }, data, undefined, undefined, 4);
    const begun = (city) => fold(city).startsWith(fold(typed).trim());
    if (typed.includes(' ') || near) return;
    // The world's towns come after the catalogue's own, unless they are nearer.
    const [first] = data.places;
    if (this.shops.some(({ city }) => begun(city))) assert(first.shopCount > 0);
  }

  move({ operation, variables, bounds, zoom, now }, data) {
    const shops = this.inView(bounds);
    if (operation === 'Clusters') return this.clusters({ bounds, zoom }, data);
    if (operation === 'Counts') {
      const counted = data.inAnyCategory.facets.categories.map(({ category, count }) => [category.id, count]);
      assert.deepEqual(
        Object.fromEntries(counted),
        countsOf(shops.flatMap(({ first, second }) => [first, second])),
      );
      // Intl is too slow for a continent.
      if (shops.length < 300)
        assert.equal(data.openNow.totalCount, shops.filter((shop) => isOpen(shop, now)).length);
      return;
    }
    const { totalCount, edges } = data.searchShops;
    assert.deepEqual([totalCount, edges.length], [shops.length, Math.min(shops.length, PAGE_SIZE)]);
    const { near } = variables.filter;
    const keyOf = (shop) => (near ? metersBetween(shop, near) : shop.name);
    const shown = edges.map(({ node }) => keyOf(this.shops[node.id - 1]));
    assert(!shops.some((shop) => keyOf(shop) < shown[0]), 'The first shop is out of place.');
  }

  /** `ratings` holds those that have changed, by id. */
  page(filter, { searchShops: { edges } }, ratings, slackOf) {
    const ratingOf = (shop) => ratings.get(shop.id) ?? shop.rating;
    const given = edges.map(({ node }) => this.shops[node.id - 1]);
    for (const [index, shop] of given.entries()) {
      const { id, name, address, location } = clusteredShopOf(shop.id);
      assert.deepEqual(edges[index].node, { id, name, address, rating: ratingOf(shop), location });
    }
    if (filter.near) return this.checkNearest(filter, edges, given, ratingOf, slackOf);

    const text = filter.text && fold(filter.text);
    const matches = text
      ? this.shops.filter(({ name }) => name.includes(text))
      : this.inView(filter.bounds).sort((a, b) => (ratingOf(b) ?? -1) - (ratingOf(a) ?? -1));
    assert.deepEqual(given, matches.slice(0, PAGE_SIZE));
  }

  /** Servers measure on slightly different spheres, so shops within `slackOf(meters)` of each other may swap. */
  checkNearest(
    { near, categoryId, excludeCategoryIds, minRating, maxPrice, openAt },
    edges,
    given,
    ratingOf,
    slackOf,
  ) {
    const isIn = ({ first, second }, id) => first === Number(id) || second === Number(id);
    const matches = (shop) =>
      (!categoryId || isIn(shop, categoryId)) &&
      (!minRating ||
        (ratingOf(shop) >= minRating && shop.avgPrice <= maxPrice && !isIn(shop, excludeCategoryIds[0]))) &&
      (!openAt || isOpen(shop, openAt));
    const limit = (edges.length === PAGE_SIZE ? edges.at(-1).distanceMeters : near.radiusMeters) ?? 2e7;
    const reach = limit + slackOf(limit);
    const distances = this.shops
      .filter((shop) => Math.abs(shop.latitude - near.latitude) * METERS_PER_DEGREE <= reach)
      .filter((shop) => metersBetween(shop, near) <= reach && matches(shop))
      .map((shop) => metersBetween(shop, near))
      .sort((a, b) => a - b);

    assert.equal(new Set(given.filter(matches)).size, edges.length);
    for (const [index, { distanceMeters }] of edges.entries()) {
      assert(distanceMeters <= (near.radiusMeters ?? reach), 'A shop is too far away.');
      for (const meters of [distances[index], metersBetween(given[index], near)])
        assert(Math.abs(distanceMeters - meters) <= slackOf(meters), `Shop ${index + 1} is out of place.`);
    }
    assert(
      edges.length <= PAGE_SIZE && !(distances[edges.length] < limit - slackOf(limit)),
      'A shop is missing.',
    );
  }
}
