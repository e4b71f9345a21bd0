import { useLayoutEffect } from 'preact/hooks';
import type { ApiError } from '../shared/api.js';
import type { State } from './state.js';
import type { Go } from './use-navigation.js';

export function useTypedSearch({ typed }: State, replace: Go): ApiError | undefined {
  useLayoutEffect(() => typed && replace({ typed: undefined }), [typed]);
  return undefined;
}
