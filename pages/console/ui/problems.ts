import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { ApiError } from '../../shared/api.js';

/** A sentence for each wrong field, by its path in the input, such as `location.latitude`. */
export type Problems = Record<string, string>;

/** An error like the server's, for what is found wrong before anything is sent. */
export function wrongFields(fields: Problems): ApiError {
  const message = Object.values(fields).join(' ');
  return new ApiError({ message, extensions: { code: 'BAD_USER_INPUT', fields } });
}

export function problemsOf(error: Error | undefined): Problems {
  return error instanceof ApiError ? error.fields : {};
}

/** A ref for a form. Each new error takes the focus to its first field that shows a problem. */
export function useFocusOnProblem(error: Error | undefined): RefObject<HTMLFormElement | null> {
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    const field = form.current?.querySelector('.problem')?.parentElement;
    field?.querySelector<HTMLElement>('input, textarea')?.focus();
  }, [error]);
  return form;
}
