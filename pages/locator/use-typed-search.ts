import { useLayoutEffect } from 'preact/hooks';
import type { ApiError } from '../shared/api.js';
import { useRead } from './failure.js';
import { InterpretDocument, type InterpretQuery } from './locator.generated.js';
import { AFRESH, ANYWHERE, originAt, type State } from './state.js';
import type { Go } from './use-navigation.js';

/** Distances from the middle of a region would mean nothing, unless it has no shop to list. */
function whereOf(place: NonNullable<InterpretQuery['interpret']['place']>): Partial<State> {
  const { kind, name, countryCode, shopCount, credit } = place;
  if (shopCount === 0 || (kind !== 'REGION' && kind !== 'COUNTRY'))
    return { origin: { ...originAt(place), ...(credit && { credit }) } };
  return { region: kind === 'REGION' ? name : '', country: countryCode ?? '' };
}

/** Has the server split what was typed into what and where, and turns the present step into that. */
export function useTypedSearch({ typed, query }: State, replace: Go): ApiError | undefined {
  const { data, error, loading } = useRead(InterpretDocument, typed && { text: query, near: typed.near });
  useLayoutEffect(() => {
    if (!data || loading) return;
    const { query: what, place } = data.interpret;
    if (!place) replace({ typed: undefined, query: what ?? query });
    else replace({ ...AFRESH, ...ANYWHERE, ...whereOf(place), query: what ?? '' });
  }, [data, loading]);
  return loading ? undefined : error;
}
