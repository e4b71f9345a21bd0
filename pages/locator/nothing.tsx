import type { VNode } from 'preact';
import { words } from '../shared/language.js';
import type { Search } from './search.js';
import { AFRESH, ANYWHERE, type State } from './state.js';
import type { Go } from './use-navigation.js';

type Advice = [text: string, ...waysOut: [label: string, act: () => void][]];

interface Props {
  search: Search;
  go: Go;
  onNearMe(): void;
}

function adviceFor({ search: { scope, measured, variables }, go, onNearMe }: Props): Advice {
  const { openAt, categoryIds, query, region, country } = variables.filter;
  const to = (change: Partial<State>) => () => go(change);
  if (openAt) return [words.unknownHoursLeftOut, [words.includeAllHours, to({ openNow: false })]];
  if (scope !== 'all' && !region && !country) return [words.moveTheMap, [words.goToShops, to(AFRESH)]];
  if (categoryIds) return [words.otherCategories, [words.includeAllCategories, to({ categories: [] })]];
  const everywhere: Advice[1] = [words.searchEverywhere, to({ ...AFRESH, ...ANYWHERE })];
  if (region || country) return [words.elsewhere, everywhere, [words.shopsNearMe, onNearMe]];
  if (!query) return measured ? [words.unmappedLeftOut, everywhere] : [words.emptyCatalogue];
  const withoutQuery = to({ ...AFRESH, query: '' });
  return measured
    ? [words.checkSpelling, [words.nearestShops, withoutQuery], everywhere]
    : [words.checkSpelling, [words.shopsNearMe, onNearMe], [words.startAgain, withoutQuery]];
}

/** Says why the list may be empty, and offers the ways out. */
export function Nothing(props: Props): VNode {
  const [text, ...waysOut] = adviceFor(props);
  return (
    <div class="message">
      <p>{text}</p>
      {waysOut.map(([label, act]) => (
        <button key={label} type="button" onClick={act}>
          {label}
        </button>
      ))}
    </div>
  );
}
