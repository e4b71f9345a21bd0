import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';

interface Props {
  /** The cursor that this page follows. */
  after: string | undefined;
  /** The cursor that the next page follows, if there is one. */
  next: string | null | undefined;
  onTurn(after: string | undefined): void;
}

/** Cursors only lead forward, so it remembers the way back. After a reload that is to the first page. */
export function Pager({ after, next, onTurn }: Props): JSX.Element | null {
  const previous = useRef(new Map<string, string | undefined>()).current;
  if (next) previous.set(next, after);
  if (!after && previous.size === 0) return null;
  return (
    <nav class="row end pager" aria-label="Pages">
      <button
        type="button"
        class="small"
        aria-disabled={!after}
        onClick={() => after && onTurn(previous.get(after))}
      >
        {after && !previous.has(after) ? 'First page' : 'Previous'}
      </button>
      <button type="button" class="small" aria-disabled={!next} onClick={() => next && onTurn(next)}>
        Next
      </button>
    </nav>
  );
}

/** No cursor while a page loads, since the one at hand belongs to the page before. */
export function nextCursor(
  pageInfo: { hasNextPage: boolean; endCursor: string | null } | undefined,
  loading: boolean,
): string | null {
  return pageInfo?.hasNextPage && !loading ? pageInfo.endCursor : null;
}
