import type { VNode } from 'preact';
import { words } from '../shared/language.js';
import type { Bounds } from '../shared/map/geometry.js';
import { TownsDocument } from '../shared/map/towns.generated.js';
import { useQuery } from '../shared/use-query.js';
import { type Origin, originAt } from './state.js';

const MOST_TOWNS = 8;

/** From far out no shop is the obvious one to start with, so towns with many are offered. */
export function Towns({ bounds, onPlace }: { bounds: Bounds; onPlace(place: Origin): void }): VNode | null {
  const towns = (useQuery(TownsDocument, { bounds }).data?.towns ?? [])
    .filter(({ shopCount }) => shopCount > 1)
    .sort((a, b) => b.shopCount - a.shopCount)
    .slice(0, MOST_TOWNS);
  if (towns.length < 2) return null;
  return (
    <nav class="towns" aria-label={words.largestTowns}>
      <span class="muted">{words.goTo}</span>
      {towns.map((town) => (
        <button
          key={JSON.stringify(town.location)}
          type="button"
          class="plain"
          onClick={() => onPlace(originAt(town))}
        >
          <bdi>{town.name}</bdi>
        </button>
      ))}
    </nav>
  );
}
