// What the locator sends, made by its own code from its own documents.
import { readFileSync } from 'node:fs';
import { parse, print, separateOperations } from 'graphql';
import { countsOf, focusOf, listedFilter, searchOf, suggestionsOf } from '../../pages/locator/search.js';
import { clusteredShopOf } from './clustered-shops.js';
import { FILTERS } from './searches.js';

const NOW = '2026-07-08T17:00:00.000Z';

const source = ['locator/locator.graphql', 'shared/map/clusters.graphql']
  .map((file) => readFileSync(new URL(`../../pages/${file}`, import.meta.url), 'utf8'))
  .join('\n');
const DOCUMENTS = Object.fromEntries(
  Object.entries(separateOperations(parse(source))).map(([name, document]) => [
    name,
    print(document).replace(/\s+/g, ' '),
  ]),
);

/** Each view of the map asks for the list, the counts beside the filters, and the clusters. */
export function requestsOfView({ bounds, zoom }) {
  const center = { latitude: (bounds.south + bounds.north) / 2, longitude: (bounds.west + bounds.east) / 2 };
  const filter = listedFilter();
  const search = searchOf({}, filter, { center, zoom, bounds }, NOW);
  return Object.entries({
    Results: search.variables,
    Counts: countsOf(search),
    Clusters: { bounds, zoom, filter },
  }).map(([operation, variables]) => ({ operation, variables, bounds, zoom, now: NOW }));
}

export const moveOfMap = (id, random) => random.pick(requestsOfView(FILTERS.screen(id, random)));

/** Each pause in typing asks for towns and shops. Half of the visitors have chosen a place, and get the nearest too. */
export function keystroke(id, random) {
  const { name, city, location } = clusteredShopOf(id);
  const typed = random.pick([name, city]).slice(0, 2 + random.below(9));
  const near = focusOf(random.chance(0.5) ? { origin: { location } } : {});
  return { operation: 'Suggestions', variables: suggestionsOf(typed, listedFilter(), near) };
}

export const documentOf = ({ operation, variables }) => [DOCUMENTS[operation], variables];
