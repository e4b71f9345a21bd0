import { useLayoutEffect, useState } from 'preact/hooks';
import { type ApiError, request } from '../shared/api.js';
import type { Location } from '../shared/map/geometry.js';
import { CountDocument, InterpretDocument, type InterpretQuery } from './locator.generated.js';
import { AFRESH, ANYWHERE, originAt, type State } from './state.js';
import type { Go } from './use-navigation.js';

type Place = NonNullable<InterpretQuery['interpret']['place']>;

/** The ways in which shops may name a region or a country, best first. */
function landsOf({ kind, name, countryCode }: Place): Partial<Pick<State, 'region' | 'country'>>[] {
  const country = countryCode ?? name;
  if (kind === 'COUNTRY') return [{ country }];
  // Many catalogues name no country, and some give Scotland as one.
  return kind === 'REGION' ? [{ region: name, country }, { region: name }, { country: name }] : [];
}

/** Distances from the middle of a region or a country would mean nothing, unless it has no shop to list. */
async function whereOf(place: Place): Promise<Partial<State>> {
  for (const land of place.shopCount > 0 ? landsOf(place) : [])
    if ((await request(CountDocument, { filter: land })).searchShops.totalCount) return land;
  return { origin: { ...originAt(place), ...(place.credit && { credit: place.credit }) } };
}

async function interpret(text: string, near: Location | undefined): Promise<Partial<State>> {
  const { query, place } = (await request(InterpretDocument, { text, near })).interpret;
  if (!place) return { typed: undefined, query: query ?? text };
  return { ...AFRESH, ...ANYWHERE, ...(await whereOf(place)), query: query ?? '' };
}

/** Has the server split what was typed into what and where, and turns the present step into that. */
export function useTypedSearch({ typed, query }: State, replace: Go, attempt: number): ApiError | undefined {
  const [error, setError] = useState<ApiError>();
  useLayoutEffect(() => {
    setError(undefined);
    if (!typed) return;
    let wanted = true;
    interpret(query, typed.near).then(
      (change) => wanted && replace(change),
      (failure: ApiError) => wanted && setError(failure),
    );
    return () => {
      wanted = false;
    };
  }, [typed, query, attempt]);
  return error;
}
