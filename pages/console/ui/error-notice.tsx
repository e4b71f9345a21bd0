import type { JSX } from 'preact';
import { hasCode } from './write.js';

interface Props {
  error: Error | undefined;
  onRetry?(): void;
}

/** Nothing without an error. */
export function ErrorNotice({ error, onRetry }: Props): JSX.Element | null {
  if (!error) return null;
  return (
    <div class="notice bad row spread" role="alert">
      <span>{error.message}</span>
      {onRetry && !hasCode(error, 'BAD_USER_INPUT') && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}
