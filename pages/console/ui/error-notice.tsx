import type { JSX } from 'preact';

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
      {onRetry && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}
