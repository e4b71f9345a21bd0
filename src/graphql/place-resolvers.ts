import { planTownsView } from '../search/answers/map-towns.js';
import { planPlaceSearch, readPlaceText } from '../search/answers/places.js';
import { countryCodeOf } from '../search/places/place.js';
import { searchesOf } from './connection.js';
import type { Resolvers } from './generated.js';

export const placeResolvers = {
  Query: {
    places: (_root, { query, first, near }, context) =>
      searchesOf(context).places(context, planPlaceSearch(query, first, near)),
    interpret: (_root, { text, near }, context) =>
      searchesOf(context).interpret(context, readPlaceText(text, 'text', near)),
    towns: (_root, { bounds, first }, context) =>
      searchesOf(context).towns(context, planTownsView(bounds, first)),
  },
  Place: { location: (place) => place, countryCode: countryCodeOf },
} satisfies Resolvers;
