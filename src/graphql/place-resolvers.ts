import { badInput } from '../base/errors.js';
import { andThen, type MaybePromise } from '../base/time.js';
import { isId } from '../catalog/validation.js';
import { bestAnswer } from '../geocoding/best-answer.js';
import type { Interpretation } from '../search/answers/interpretation.js';
import { planTownsView } from '../search/answers/map-towns.js';
import { planPlaceSearch, readPlaceText } from '../search/answers/places.js';
import { countryCodeOf } from '../search/places/place.js';
import type { Point } from '../search/sphere.js';
import { isStaff } from './access.js';
import { searchesOf } from './connection.js';
import type { Context } from './context.js';
import type { Resolvers } from './generated.js';
import { write } from './mutations.js';

export const placeResolvers = {
  Query: {
    places: (_root, { query, first, near }, context) =>
      searchesOf(context).places(context, planPlaceSearch(query, first, near)),
    interpret(_root, { text, near }, context) {
      const typed = readPlaceText(text, 'text', near);
      return andThen(searchesOf(context).interpret(context, typed), (own) =>
        withGeocoder(own, typed.origin, context),
      );
    },
    towns: (_root, { bounds, first }, context) =>
      searchesOf(context).towns(context, planTownsView(bounds, first)),
    geocoderRate: (_root, _args, { services }) => services.geocoder?.options.perSecond ?? null,
  },
  Mutation: {
    findPositions: (_root, { after, refine }, context) =>
      write(context, async (_editor, { positions, ids }) => {
        const [shop, actionId] = after?.split(' ') ?? [];
        const last = shop ? ids.decode('shop', shop) : '0';
        if (actionId && !isId(actionId)) throw badInput('after must be the cursor of an earlier step.');
        const step = await positions.step({
          after: last,
          actionId: actionId || undefined,
          refine: refine ?? false,
          author: context.viewer?.name,
        });
        const cursor = `${step.after === '0' ? '' : ids.encode('shop', step.after)} ${step.actionId ?? ''}`;
        return { ...step, cursor, notFound: step.missed.length };
      }),
  },
  Place: { location: (place) => place, countryCode: countryCodeOf },
} satisfies Resolvers;

/** Asks the geocoder, if there is one, about what the bundled data could not place exactly. */
function withGeocoder(
  own: Interpretation,
  visitor: Point | undefined,
  context: Context,
): MaybePromise<Interpretation> {
  const { services, viewer, client, deadline, tally } = context;
  const [{ geocoder }, { inexact }] = [services, own];
  if (!geocoder || !inexact) return own;
  return geocoder
    .forVisitor(inexact.text, isStaff(viewer) ? `key ${viewer?.name}` : client, deadline)
    .then((answers) => {
      if (!Array.isArray(answers)) tally.isMakeshift = true;
      const best = Array.isArray(answers) && bestAnswer(answers, own, visitor);
      return best ? { query: inexact.query, place: { ...best, credit: geocoder.options.credit } } : own;
    });
}
