import assert from 'node:assert/strict';
import { clusteredShopOf, METERS_PER_DEGREE } from './clustered-shops.js';
import { PAGE_SIZE } from './searches.js';

const RADIANS = Math.PI / 180;

const fold = (text) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

function metersBetween(a, b) {
  const haversine = (degrees) => Math.sin((degrees * RADIANS) / 2) ** 2;
  const across = Math.cos(a.latitude * RADIANS) * Math.cos(b.latitude * RADIANS);
  const half = Math.sqrt(haversine(a.latitude - b.latitude) + across * haversine(a.longitude - b.longitude));
  return (2 * Math.asin(half) * METERS_PER_DEGREE) / RADIANS;
}

/** Checks answers to searches by looking at every shop. */
export class BruteForce {
  constructor(count) {
    this.shops = Array.from({ length: count }, (_, index) => {
      const { name, location, rating, categories } = clusteredShopOf(index + 1);
      const [first, second] = categories.map(({ id }) => Number(id));
      return { id: index + 1, name: fold(name), ...location, rating, first, second };
    });
  }

  /** Throws unless `edges` are right. `ratings` holds those that have changed, by id. */
  check(filter, edges, ratings, slackOf) {
    const ratingOf = (shop) => ratings.get(shop.id) ?? shop.rating;
    const given = edges.map(({ node }) => this.shops[node.id - 1]);
    for (const [index, shop] of given.entries()) {
      const { id, name, address, location } = clusteredShopOf(shop.id);
      assert.deepEqual(edges[index].node, { id, name, address, rating: ratingOf(shop), location });
    }
    if (filter.near) return this.checkNearest(filter, edges, given, slackOf);

    const { south, west, north, east } = filter.bounds ?? {};
    const text = filter.text && fold(filter.text);
    const matches = text
      ? this.shops.filter(({ name }) => name.includes(text))
      : this.shops
          .filter(({ latitude: y, longitude: x }) => y >= south && y <= north && x >= west && x <= east)
          .sort((a, b) => (ratingOf(b) ?? -1) - (ratingOf(a) ?? -1));
    assert.deepEqual(given, matches.slice(0, PAGE_SIZE));
  }

  /** Servers measure on slightly different spheres, so shops within `slackOf(meters)` of each other may swap. */
  checkNearest({ near, categoryId }, edges, given, slackOf) {
    const category = Number(categoryId);
    const isInCategory = ({ first, second }) => !category || first === category || second === category;
    const limit = (edges.length === PAGE_SIZE ? edges.at(-1).distanceMeters : near.radiusMeters) ?? 2e7;
    const reach = limit + slackOf(limit);
    const distances = this.shops
      .filter((shop) => Math.abs(shop.latitude - near.latitude) * METERS_PER_DEGREE <= reach)
      .filter(isInCategory)
      .map((shop) => metersBetween(shop, near))
      .filter((meters) => meters <= reach)
      .sort((a, b) => a - b);

    assert.equal(new Set(given.filter(isInCategory)).size, edges.length);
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
