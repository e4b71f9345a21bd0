import type { JSX } from 'preact';
import { useEffect, useId, useMemo, useRef, useState } from 'preact/hooks';
import { formatNumber } from '../../shared/text.js';
import { matching } from './matching.js';
import './combobox.css';

const MOST_SHOWN = 50;
/** The id of the option that makes one. */
const NEW = '\0';

export interface Option {
  id: string;
  name: string;
  count?: number;
}

export interface ComboboxProps {
  label: string;
  placeholder?: string;
  /** Undefined while they load. */
  options: readonly Option[] | undefined;
  /** Whether they were found for the text, and so are all shown. */
  areMatches?: boolean;
  /** Whether what was typed can be picked when no option has that name. */
  anyText?: boolean;
  /** Offers to make an option of what was typed, when none has that name. It must clear the text. */
  onCreate?(name: string): void;
  /** What is typed and not chosen. */
  text: string;
  onText(text: string): void;
  /** It must clear the text. */
  onPick(id: string): void;
  /** For options that are loaded only when they are wanted. */
  onOpenChange?(open: boolean): void;
}

/** Picks one of thousands of options by typing. Leaving it picks an option that was typed in full, and marks any other text. */
export function Combobox(props: ComboboxProps): JSX.Element {
  const { label, placeholder, options, anyText, text, onText, onPick, onCreate, onOpenChange } = props;
  const listId = useId();
  const list = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  const shown = useMemo(() => {
    const found = open ? matching(options ?? [], props.areMatches ? '' : text).slice(0, MOST_SHOWN) : [];
    const typed = text.trim();
    const isNew = typed && found[0]?.name.toLowerCase() !== typed.toLowerCase();
    if (isNew && onCreate && options) return [...found, { id: NEW, name: `New: “${typed}”` }];
    return isNew && anyText ? [...found, { id: typed, name: `“${typed}”` }] : found;
  }, [options, text, open, Boolean(onCreate)]);

  useEffect(() => onOpenChange?.(open), [open]);
  useEffect(() => void list.current?.children[active]?.scrollIntoView({ block: 'nearest' }), [active]);

  function show(nextOpen: boolean): void {
    setOpen(nextOpen);
    setActive(0);
  }

  function pick(option: Option | undefined): void {
    if (!option) return;
    show(false);
    if (option.id === NEW) onCreate?.(text.trim());
    else onPick(option.id);
  }

  function type(nextText: string, nextOpen: boolean): void {
    onText(nextText);
    show(nextOpen);
  }

  function onBlur(): void {
    show(false);
    // A blur also comes when the whole window loses the focus, perhaps halfway through a name.
    if (document.hasFocus())
      pick(options?.find(({ name }) => name.toLowerCase() === text.trim().toLowerCase()));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && !open) show(true);
    else if (step) setActive((active + step + shown.length) % shown.length || 0);
    else if (open && event.key === 'Enter') pick(shown[active]);
    else if ((open || text) && event.key === 'Escape') type('', false);
    else return;
    event.preventDefault();
  }

  const isUnchosen = !open && text.trim() !== '';
  return (
    <div class="combobox">
      <input
        role="combobox"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={open}
        aria-controls={listId}
        aria-activedescendant={open && shown[active] ? `${listId}-${active}` : undefined}
        aria-invalid={isUnchosen}
        aria-describedby={isUnchosen ? `${listId}-note` : undefined}
        autocomplete="off"
        placeholder={placeholder ?? label}
        value={text}
        onInput={(event) => type(event.currentTarget.value, true)}
        onClick={() => setOpen(true)}
        onBlur={onBlur}
        onKeyDown={onKeyDown}
      />
      {isUnchosen && <small id={`${listId}-note`}>Not chosen</small>}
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
          {shown.length === 0 && (
            <p class="hint">
              {!options ? 'Loading…' : props.areMatches && !text ? 'Type a name.' : 'Nothing matches.'}
            </p>
          )}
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
