import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { words } from '../shared/language.js';
import type { Location } from '../shared/map/geometry.js';
import { countedShops, joined, nameOf } from '../shared/text.js';
import { useQuery } from '../shared/use-query.js';
import { useSettled } from '../shared/use-settled.js';
import { Icon, type IconName } from './icon.js';
import { type ShopFilter, SuggestionsDocument } from './locator.generated.js';
import { suggestionsOf } from './search.js';
import { cleanText, MAX_QUERY_LENGTH, type Origin, originAt } from './state.js';
import { countryLabel } from './wording.js';

const MOST_SHOPS = 5;

interface Option {
  icon: IconName;
  name: string;
  detail: string;
  choose(): void;
}

interface Props {
  query: string;
  /** A new place takes its name out of the box. */
  where: string;
  /** Which shops may be suggested. */
  listed: ShopFilter;
  near: Location | undefined;
  onText(text: string): void;
  onPlace(place: Origin): void;
  onShop(id: string): void;
}

export function SearchBox({ query, where, listed, near, onText, onPlace, onShop }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState(query);
  const [suggesting, setSuggesting] = useState(false);
  const typed = useSettled(suggesting ? cleanText(text) : '');
  const [active, setActive] = useState(-1);
  const { data } = useQuery(
    SuggestionsDocument,
    suggesting && typed ? suggestionsOf(typed, listed, near) : undefined,
  );

  useLayoutEffect(() => setText(query), [query, where]);
  useLayoutEffect(() => setActive(-1), [data, text]);

  // The nearest come first, and then the best matches, which may be far away or not on the map.
  const found = [...(data?.nearest?.edges ?? []), ...(data?.searchShops.edges ?? [])];
  const shops = [...new Map(found.map(({ node }) => [node.id, node])).values()].slice(0, MOST_SHOPS);
  const options: Option[] = [
    ...(data?.places ?? []).map(
      (place): Option => ({
        icon: 'place',
        name: place.name,
        detail: joined(
          [
            joined([place.region, countryLabel(place.country)]),
            place.shopCount ? countedShops(place.shopCount) : '',
          ],
          ' · ',
        ),
        choose: () => onPlace(originAt(place)),
      }),
    ),
    ...shops.map(
      (shop): Option => ({
        icon: 'shop',
        name: nameOf(shop),
        detail: shop.city ?? '',
        choose: () => onShop(shop.id),
      }),
    ),
  ];

  function finish(option: Option | undefined): void {
    setSuggesting(false);
    setText(option ? query : cleanText(text));
    // Puts a phone's keyboard away, which would cover the results.
    if (matchMedia('(pointer: coarse)').matches) input.current?.blur();
    if (option) option.choose();
    else onText(cleanText(text));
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
    if (query) onText('');
    input.current?.focus();
  }

  return (
    <div class="search-box">
      <Icon name="search" />
      <input
        ref={input}
        type="text"
        role="combobox"
        aria-label={words.search}
        aria-autocomplete="list"
        aria-controls="suggestions"
        aria-expanded={options.length > 0}
        aria-activedescendant={options[active] && `suggestion-${active}`}
        placeholder={words.searchHint}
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
        <button type="button" class="plain" aria-label={words.clearSearch} onClick={clear}>
          <Icon name="close" />
        </button>
      )}
      <div id="suggestions" role="listbox" aria-label={words.suggestions} hidden={options.length === 0}>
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
