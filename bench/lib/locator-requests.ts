// What the locator sends, with the documents that it is built from.
import { readFileSync } from 'node:fs';
import { parse, print, separateOperations } from 'graphql';
import { clusteredShopOf } from './clustered-shops.js';
import { FILTERS } from './searches.js';

const FIRST_TOWN_ZOOM = 5;

const source = ['locator/locator.graphql', 'shared/map/clusters.graphql']
  .map((file) => readFileSync(new URL(`../../pages/${file}`, import.meta.url), 'utf8'))
  .join('\n');
const DOCUMENTS = Object.fromEntries(
  Object.entries(separateOperations(parse(source))).map(([name, document]) => [
    name,
    print(document).replace(/\s+/g, ' '),
  ]),
);

/** Each move of the map asks for the list, the counts beside the filters, and the clusters. */
export function moveOfMap(id, random) {
  const { bounds, zoom } = FILTERS.screen(id, random);
  const now = '2026-07-08T17:00:00.000Z';
  const near = { latitude: (bounds.south + bounds.north) / 2, longitude: (bounds.west + bounds.east) / 2 };
  const list =
    zoom < FIRST_TOWN_ZOOM ? { filter: { bounds }, orderBy: 'NAME_ASC' } : { filter: { near, bounds } };
  const [operation, variables] = random.pick([
    ['Results', { ...list, now }],
    ['Counts', { inAnyCategory: { bounds }, openNow: { bounds, openAt: now } }],
    ['Clusters', { bounds, zoom, filter: {} }],
  ]);
  return { operation, variables, bounds, zoom, now };
}

/** Each pause in typing asks for towns and shops. */
export function keystroke(id, random) {
  const { name, city } = clusteredShopOf(id);
  const typed = random.pick([name, city]).slice(0, 2 + random.below(9));
  return { operation: 'Suggestions', variables: { typed } };
}

export const documentOf = ({ operation, variables }) => [DOCUMENTS[operation], variables];
