import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useRead } from './failure.js';
import { CountsDocument, type CountsQueryVariables } from './locator.generated.js';
import type { Category, Search } from './search.js';
import type { Go } from './use-navigation.js';

const FIRST_CATEGORIES = 5;

/** Each filter is counted without itself, so that its number says what ticking it would give. */
function countsOf({ variables: { filter, now } }: Search): CountsQueryVariables {
  const { near, ...anywhere } = filter;
  // Within bounds an origin changes no count, and would only keep the answer from being shared.
  const counted = filter.bounds ? anywhere : filter;
  const { categoryIds, ...inAnyCategory } = counted;
  return { inAnyCategory, openNow: { ...counted, openAt: now } };
}

interface ChipProps {
  name: string;
  count: number | null | undefined;
  checked: boolean;
  onChange(): void;
}

function Chip({ name, count, checked, onChange }: ChipProps): VNode {
  return (
    <label class="chip">
      <input type="checkbox" checked={checked} onChange={onChange} />
      <bdi>{name}</bdi> <span class="chip-count">{count?.toLocaleString()}</span>
    </label>
  );
}

interface Props {
  search: Search | undefined;
  ticked: Category[];
  openNow: boolean;
  /** Whether any of the catalogue's first shops has hours that are understood. */
  hasHours: boolean;
  onChange: Go;
}

export function Filters({ search, ticked, openNow, hasHours, onChange }: Props): VNode {
  const [expanded, setExpanded] = useState(false);
  const { data } = useRead(CountsDocument, search && countsOf(search));
  // Without hours it could only empty the list. Once offered it stays, so that it never goes from under the focus.
  const offersOpenNow = useRef(false);
  offersOpenNow.current ||= hasHours || openNow || Boolean(data?.openNow.totalCount);
  const ids = ticked.map(({ id }) => id);
  const counted = data?.inAnyCategory.facets.categories ?? [];
  const all = [
    ...counted,
    ...ticked
      .filter(({ id }) => !counted.some(({ category }) => category.id === id))
      .map((category) => ({ category, count: data && 0 })),
  ];
  // A button for one more would take that one's room.
  const showsAll = expanded || all.length <= FIRST_CATEGORIES + 1;
  const shown = all.filter(
    ({ category }, index) => showsAll || index < FIRST_CATEGORIES || ids.includes(category.id),
  );

  return (
    <fieldset class="filters" aria-label="Filters">
      {offersOpenNow.current && (
        <Chip
          name="Open now"
          count={data?.openNow.totalCount}
          checked={openNow}
          onChange={() => onChange({ openNow: !openNow })}
        />
      )}
      {shown.map(({ category: { id, name }, count }) => (
        <Chip
          key={id}
          name={name}
          count={count}
          checked={ids.includes(id)}
          onChange={() =>
            onChange({ categories: ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id] })
          }
        />
      ))}
      {(expanded || shown.length < all.length) && (
        <button type="button" class="plain" aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
          {expanded ? 'Fewer' : `${all.length - shown.length} more`}
        </button>
      )}
    </fieldset>
  );
}
