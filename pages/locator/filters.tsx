import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { words } from '../shared/language.js';
import { formatNumber } from '../shared/text.js';
import { CategoryDialog } from './category-dialog.js';
import { Chip, type Choice } from './chip.js';
import { useRead } from './failure.js';
import { CountsDocument } from './locator.generated.js';
import { type Categories, countsOf, MOST_COUNTED, type Search } from './search.js';
import { MAX_CATEGORIES } from './state.js';
import type { Go } from './use-navigation.js';
import { categoryLabel } from './wording.js';

/** The chips never scroll sideways, so a small screen gets fewer. */
const roomForChips = (): number => (matchMedia('(min-width: 620px) and (min-height: 520px)').matches ? 5 : 2);

interface Props {
  search: Search | undefined;
  categories: Categories;
  openNow: boolean;
  /** Whether any of the catalogue's first shops has hours that are understood. */
  hasHours: boolean;
  onChange: Go;
}

export function Filters({ search, categories, openNow, hasHours, onChange }: Props): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const row = useRef<HTMLFieldSetElement>(null);
  const { data } = useRead(CountsDocument, search && countsOf(search));
  // Without hours it could only empty the list. Once offered it stays, so that it never goes from under the focus.
  const offersOpenNow = useRef(false);
  offersOpenNow.current ||= hasHours || openNow || Boolean(data?.openNow.totalCount);

  const ticked = categories.ticked.map(({ id }) => id);
  const counts = new Map(
    data?.inAnyCategory.facets.categories.map(({ category, count }) => [category.id, count]),
  );
  const choices = categories.offered
    .map(({ id, name }): Choice => {
      const checked = ticked.includes(id);
      const next = checked ? ticked.filter((other) => other !== id) : [...ticked, id].slice(-MAX_CATEGORIES);
      return {
        id,
        name: categoryLabel(name),
        count: counts.get(id) ?? (data && counts.size < MOST_COUNTED ? 0 : undefined),
        checked,
        onChange: () => onChange({ categories: next }),
      };
    })
    .sort((a, b) => (b.count ?? 0) - (a.count ?? 0));
  const present = choices.filter(({ count, checked }) => count || checked);
  const free = roomForChips() - Number(offersOpenNow.current);
  // A button for one or two more would take their room.
  const room = present.length <= free + 2 ? present.length : free;
  const commonest = present.filter(({ checked }) => !checked).slice(0, Math.max(0, room - ticked.length));
  const chips = present.filter((choice) => choice.checked || commonest.includes(choice));

  function toggle(choice: Choice): void {
    // Unticked, it may give way to a commoner one, and would take the keyboard's focus with it.
    const mayLeave =
      !choice.count || (room < present.length && present.indexOf(choice) > room - ticked.length);
    if (choice.checked && mayLeave) row.current?.focus();
    choice.onChange();
  }

  return (
    <fieldset ref={row} class="filters" aria-label={words.filters} tabIndex={-1}>
      {offersOpenNow.current && (
        <Chip
          name={words.openNow}
          count={data?.openNow.totalCount}
          checked={openNow}
          onChange={() => onChange({ openNow: !openNow })}
        />
      )}
      {chips.map((choice) => (
        <Chip {...choice} key={choice.id} onChange={() => toggle(choice)} />
      ))}
      {present.length > room && (
        <button type="button" class="plain" aria-haspopup="dialog" onClick={() => setShowsAll(true)}>
          {chips.length < present.length
            ? words.moreCategories(formatNumber(present.length - chips.length))
            : words.categories}
        </button>
      )}
      {showsAll && (
        <CategoryDialog
          choices={choices}
          onUntickAll={() => onChange({ categories: [] })}
          onClose={() => setShowsAll(false)}
        />
      )}
    </fieldset>
  );
}
