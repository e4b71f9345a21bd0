import type { VNode } from 'preact';
import { words } from '../shared/language.js';
import { Icon } from './icon.js';
import type { Origin } from './state.js';
import type { Positioning } from './use-position.js';

interface Props {
  origin: Origin | undefined;
  positioning: Positioning;
  onNearMe(): void;
  onForget(): void;
}

export const nearLabel = ({ name }: Origin): string => (name ? words.near(name) : words.nearYou);

/** The button "Near me", and what distances are now measured from. */
export function Where({ origin, positioning: { busy, problem, dismiss }, onNearMe, onForget }: Props): VNode {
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
      {origin && (
        <p class="origin">
          <Icon name="place" />
          <span>{nearLabel(origin)}</span>
          <button type="button" class="plain" aria-label={words.forgetPlace} onClick={onForget}>
            <Icon name="close" />
          </button>
        </p>
      )}
    </>
  );
}
