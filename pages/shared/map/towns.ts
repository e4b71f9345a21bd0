import { useQuery } from '../use-query.js';
import { type Bounds, nearestCopy, toBox } from './geometry.js';
import { type TownFragment, TownNamesDocument, TownsDocument } from './towns.generated.js';

export const MAX_NAME_LENGTH = 40;
/** The variables of the Towns query. */
const SLOTS = [...'abcdefghij'];

/** The towns with the most shops inside the bounds. */
export function useTowns(bounds: Bounds | undefined): TownFragment[] {
  const largest = useQuery(TownNamesDocument, bounds && { bounds }).data;
  const names = (largest?.searchShops.facets.cities ?? [])
    .map(({ value }) => value)
    .filter((name) => name.length <= MAX_NAME_LENGTH);
  // A spare slot repeats the first name, which needs no further search.
  const slots = Object.fromEntries(SLOTS.map((slot, index) => [slot, names[index] ?? names[0]]));
  const places = useQuery(TownsDocument, names[0] ? slots : undefined).data;
  if (!bounds || !places) return [];
  const box = toBox(bounds);
  const inside = Object.values(places)
    .flat()
    .filter(({ location }) => box.contains(nearestCopy(location, box.getCenter().lng)));
  // Of namesakes, the largest comes first.
  return names.flatMap((name) => inside.find((town) => town.name === name) ?? []);
}
