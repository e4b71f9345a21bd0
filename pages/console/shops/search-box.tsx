import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { useSettled } from '../../shared/use-settled.js';
import { setFilter } from './search.js';

export function SearchBox({ query }: { query: string }): JSX.Element {
  const [text, setText] = useState(query);
  const settled = useSettled(text);
  useEffect(() => {
    // A search is one step for the Back button, however many letters it takes.
    if (settled !== query) setFilter({ q: settled }, { replace: query !== '' });
  }, [settled]);
  // A query that this box did not set came from a link or the Back button.
  useLayoutEffect(() => void (query !== settled && setText(query)), [query]);

  return (
    <input
      type="search"
      aria-label="Search shops"
      placeholder="Search by name, category or address"
      maxLength={200}
      value={text}
      onInput={(event) => setText(event.currentTarget.value)}
    />
  );
}
