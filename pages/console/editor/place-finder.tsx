import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { request } from '../../shared/api.js';
import type { Location } from '../../shared/map/geometry.js';
import { joined } from '../../shared/text.js';
import { useAction } from '../ui/use-action.js';
import { FindPlaceDocument, type FoundPlaceFragment } from './location.generated.js';

const MAX_TEXT = 200;

interface Props {
  /** What the form's address fields hold, which is looked for while the box is empty. */
  address: string;
  near: Location | null;
  onFound(place: FoundPlaceFragment): void;
}

/** It asks only on Enter or a click, since a geocoder must not be asked while someone types. */
export function PlaceFinder({ address, near, onFound }: Props): JSX.Element {
  const [text, setText] = useState('');
  const [outcome, setOutcome] = useState('');
  const { run, busy, error } = useAction(async () => {
    const wanted = (text.trim() || address).slice(0, MAX_TEXT);
    if (!wanted) return setOutcome('Type an address or a town.');
    const { interpret, places } = await request(FindPlaceDocument, { text: wanted, near });
    const place = interpret.place ?? places[0];
    setOutcome(place ? describe(place) : `Nothing was found for “${wanted}”.`);
    if (place) onFound(place);
  });
  function findOnEnter(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.isComposing) return;
    event.preventDefault();
    void run();
  }
  return (
    <div class="place-finder">
      <input
        aria-label="Find an address or a town"
        placeholder={address || 'Find an address or a town'}
        autocomplete="off"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={findOnEnter}
      />
      <button type="button" aria-disabled={busy} onClick={() => run()}>
        Find
      </button>
      <p class="hint" aria-live="polite">
        {error?.message ?? outcome}
      </p>
    </div>
  );
}

function describe({ kind, name, region, country, credit }: FoundPlaceFragment): string {
  const label = joined([name, region, country]);
  const found =
    kind === 'ADDRESS' ? `The pin is at ${label}.` : `The map shows ${label}. Click where the shop is.`;
  return joined([found, credit], ' ');
}
