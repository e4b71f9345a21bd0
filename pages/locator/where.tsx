import type { VNode } from 'preact';
import { words } from '../shared/language.js';
import { Credit } from '../shared/map/credit.js';
import { joined } from '../shared/text.js';
import { Icon } from './icon.js';
import type { State } from './state.js';
import type { Positioning } from './use-position.js';
import { countryLabel } from './wording.js';

interface Props {
  state: State;
  positioning: Positioning;
  onNearMe(): void;
  onForget(): void;
}

/** Empty until a place has been chosen. */
export function whereLabel({ origin, region, country }: State): string {
  const near = origin && (origin.name ? words.near(origin.name) : words.nearYou);
  return joined([near, joined([region, countryLabel(country)])], ' · ');
}

/** The button "Near me", and the place that has been chosen. */
export function Where({ state, positioning: { busy, problem, dismiss }, onNearMe, onForget }: Props): VNode {
  const where = whereLabel(state);
  return (
    <>
      <button type="button" class="near-me" aria-busy={busy} onClick={onNearMe}>
        <Icon name="locate" />
        <span>{words.nearMe}</span>
      </button>
      {problem && (
        <p class="notice warn" role="alert">
          {problem}
          <button type="button" class="plain" aria-label={words.dismiss} onClick={dismiss}>
            <Icon name="close" />
          </button>
        </p>
      )}
      {where && (
        <p class="origin">
          <Icon name="place" />
          <span>{where}</span>
          <button type="button" class="plain" aria-label={words.forgetPlace} onClick={onForget}>
            <Icon name="close" />
          </button>
        </p>
      )}
      {state.origin?.credit && (
        <small class="origin-credit muted">
          <Credit text={state.origin.credit} />
        </small>
      )}
    </>
  );
}
