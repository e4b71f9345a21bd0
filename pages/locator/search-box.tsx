import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { counted, joined, nameOf } from '../shared/text.js';
import { useQuery } from '../shared/use-query.js';
import { useSettled } from '../shared/use-settled.js';
import { Icon, type IconName } from './icon.js';
import { SuggestionsDocument } from './locator.generated.js';
import { cleanText, MAX_QUERY_LENGTH, type Origin, originAt } from './state.js';

interface Option {
  icon: IconName;
  name: string;
  detail: string;
  choose(): void;
}

interface Props {
  query: string;
  onQuery(query: string): void;
  onPlace(place: Origin): void;
  onShop(id: string): void;
}

export function SearchBox({ query, onQuery, onPlace, onShop }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState(query);
  const [suggesting, setSuggesting] = useState(false);
  const typed = useSettled(suggesting ? cleanText(text) : '');
  const [active, setActive] = useState(-1);
  const { data } = useQuery(SuggestionsDocument, suggesting && typed ? { typed } : undefined);

  useLayoutEffect(() => setText(query), [query]);
  useLayoutEffect(() => setActive(-1), [data, text]);

  const options: Option[] = [
    ...(data?.places ?? []).map(
      (place): Option => ({
        icon: 'place',
        name: place.name,
        detail: joined([joined([place.region, place.country]), counted(place.shopCount, 'shop')], ' · '),
        choose: () => onPlace(originAt(place)),
      }),
    ),
    ...(data?.searchShops.edges ?? []).map(
      ({ node }): Option => ({
        icon: 'shop',
        name: nameOf(node),
        detail: node.city ?? '',
        choose: () => onShop(node.id),
      }),
    ),
  ];

  function finish(option: Option | undefined): void {
    setSuggesting(false);
    setText(option ? query : cleanText(text));
    // Puts a phone's keyboard away, which would cover the results.
    if (matchMedia('(pointer: coarse)').matches) input.current?.blur();
    if (option) option.choose();
    else onQuery(cleanText(text));
  }

  function onKeyDown(event: KeyboardEvent): void {
    // These keys also pick among an input method's candidates.
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      setSuggesting(true);
      // The text itself is one more stop, at -1.
      const stops = options.length + 1;
      setActive(((active + 1 + step + stops) % stops) - 1);
    } else if (event.key === 'Enter') finish(options[active]);
    else if (event.key === 'Escape') setSuggesting(false);
    else return;
    event.preventDefault();
  }

  function clear(): void {
    setText('');
    if (query) onQuery('');
    input.current?.focus();
  }

  return (
    <div class="search-box">
      <Icon name="search" />
      <input
        ref={input}
        type="text"
        role="combobox"
        aria-label="Search"
        aria-autocomplete="list"
        aria-controls="suggestions"
        aria-expanded={options.length > 0}
        aria-activedescendant={options[active] && `suggestion-${active}`}
        placeholder="Town, postcode or shop"
        autocomplete="off"
        enterkeyhint="search"
        spellcheck={false}
        dir="auto"
        maxLength={MAX_QUERY_LENGTH}
        value={text}
        onInput={({ currentTarget }) => {
          setText(currentTarget.value);
          setSuggesting(true);
        }}
        onKeyDown={onKeyDown}
        onBlur={() => setSuggesting(false)}
      />
      {text && (
        <button type="button" class="plain" aria-label="Clear the search" onClick={clear}>
          <Icon name="close" />
        </button>
      )}
      <div id="suggestions" role="listbox" aria-label="Suggestions" hidden={options.length === 0}>
        {options.map((option, index) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: The focus stays in the box, which takes the keys.
          <div
            key={index}
            id={`suggestion-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => finish(option)}
          >
            <Icon name={option.icon} />
            <span>
              <bdi>{option.name}</bdi> <small class="muted">{option.detail}</small>
            </span>
          </div>
        ))}
      </div>
    </div>
  );
}
