import type { JSX } from 'preact';
import { useEffect, useId, useMemo, useRef, useState } from 'preact/hooks';
import { formatNumber } from '../../shared/text.js';
import { matching } from './matching.js';
import './combobox.css';

const MOST_SHOWN = 50;

export interface Option {
  id: string;
  name: string;
  count?: number;
}

interface Props {
  label: string;
  placeholder?: string;
  /** Undefined while they load. */
  options: readonly Option[] | undefined;
  /** Whether what was typed can be picked when no option has that name. */
  anyText?: boolean;
  onPick(id: string): void;
  /** For options that are loaded only when they are wanted. */
  onOpenChange?(open: boolean): void;
}

/** Picks one of thousands of options by typing. */
export function Combobox({ label, placeholder, options, anyText, onPick, onOpenChange }: Props): JSX.Element {
  const listId = useId();
  const list = useRef<HTMLDivElement>(null);
  const [text, setText] = useState('');
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  const shown = useMemo(() => {
    const found = open ? matching(options ?? [], text).slice(0, MOST_SHOWN) : [];
    const typed = text.trim();
    const isNew = anyText && typed && found[0]?.name.toLowerCase() !== typed.toLowerCase();
    return isNew ? [...found, { id: typed, name: `“${typed}”` }] : found;
  }, [options, text, open]);

  useEffect(() => onOpenChange?.(open), [open]);
  useEffect(() => void list.current?.children[active]?.scrollIntoView({ block: 'nearest' }), [active]);

  function show(nextText: string, nextOpen: boolean): void {
    setText(nextText);
    setOpen(nextOpen);
    setActive(0);
  }

  function pick(option: Option | undefined): void {
    if (!option) return;
    show('', false);
    onPick(option.id);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && !open) show(text, true);
    else if (step) setActive((active + step + shown.length) % shown.length || 0);
    else if (open && event.key === 'Enter') pick(shown[active]);
    else if (open && event.key === 'Escape') show('', false);
    else return;
    event.preventDefault();
  }

  return (
    <div class="combobox">
      <input
        role="combobox"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={open}
        aria-controls={listId}
        aria-activedescendant={open && shown[active] ? `${listId}-${active}` : undefined}
        autocomplete="off"
        placeholder={placeholder ?? label}
        value={text}
        onInput={(event) => show(event.currentTarget.value, true)}
        onClick={() => setOpen(true)}
        onBlur={() => show('', false)}
        onKeyDown={onKeyDown}
      />
      {open && (
        <div ref={list} id={listId} role="listbox" aria-label={label} tabIndex={-1} onMouseDown={keepFocus}>
          {shown.map((option, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the input takes the keys.
            <div
              key={option.id}
              id={`${listId}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onClick={() => pick(option)}
            >
              <span class="clipped">{option.name}</span>
              {option.count !== undefined && <span class="hint">{formatNumber(option.count)}</span>}
            </div>
          ))}
          {shown.length === 0 && <p class="hint">{options ? 'Nothing matches.' : 'Loading…'}</p>}
          {shown.length >= MOST_SHOWN && <p class="hint">Type to find more.</p>}
        </div>
      )}
    </div>
  );
}

function keepFocus(event: MouseEvent): void {
  event.preventDefault();
}

export function Chip({ text, onRemove }: { text: string; onRemove(): void }): JSX.Element {
  return (
    <span class="chip">
      <span class="clipped">{text}</span>
      <button type="button" aria-label={`Remove ${text}`} onClick={onRemove}>
        ×
      </button>
    </span>
  );
}
