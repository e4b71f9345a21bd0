import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { languageTag, words } from '../shared/language.js';
import { formatNumber } from '../shared/text.js';
import type { Choice } from './chip.js';

/** Fewer are taken in at a glance. */
const MANY = 12;

const fold = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().trim();

interface Props {
  choices: Choice[];
  onUntickAll(): void;
  onClose(): void;
}

/** All the categories that have shops here, by name. Typing finds the others too. */
export function CategoryDialog({ choices, onUntickAll, onClose }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [typed, setTyped] = useState('');
  // Those that were ticked come first, and none moves from under a finger.
  const [first] = useState(() => new Set(choices.filter(({ checked }) => checked).map(({ id }) => id)));
  useLayoutEffect(() => dialog.current?.showModal(), []);

  const { compare } = new Intl.Collator(languageTag, { numeric: true });
  const shown = choices
    .filter(({ id, name, count, checked }) =>
      typed ? fold(name).includes(fold(typed)) : count || checked || first.has(id),
    )
    .sort((a, b) => Number(first.has(b.id)) - Number(first.has(a.id)) || compare(a.name, b.name));

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: The click is on the backdrop, and Escape does the same.
    <dialog
      ref={dialog}
      class="categories"
      aria-label={words.categories}
      onClose={onClose}
      onClick={({ target }) => target === dialog.current && dialog.current?.close()}
    >
      <header>
        <h2>{words.categories}</h2>
        <button type="button" class="plain" onClick={onUntickAll}>
          {words.untickAll}
        </button>
        {/* The focus starts here: in the box it would bring up a phone's keyboard, over the list. */}
        <button type="button" class="primary" autofocus onClick={() => dialog.current?.close()}>
          {words.done}
        </button>
        {choices.length > MANY && (
          <input
            type="search"
            aria-label={words.findCategory}
            placeholder={words.findCategory}
            value={typed}
            onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          />
        )}
      </header>
      <div>
        {shown.map(({ id, name, count, checked, onChange }) => (
          <label key={id}>
            <input type="checkbox" checked={checked} onChange={onChange} />
            <bdi>{name}</bdi> <span class="muted">{typeof count === 'number' && formatNumber(count)}</span>
          </label>
        ))}
        <p class="muted" role="status">
          {shown.length === 0 && words.noCategory}
        </p>
      </div>
    </dialog>
  );
}
