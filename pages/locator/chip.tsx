import type { VNode } from 'preact';
import { formatNumber } from '../shared/text.js';

export interface Choice {
  id: string;
  name: string;
  /** How many shops ticking it gives. */
  count: number | null | undefined;
  checked: boolean;
  onChange(): void;
}

export function Chip({ name, count, checked, onChange }: Omit<Choice, 'id'>): VNode {
  return (
    <label class="chip">
      <input type="checkbox" checked={checked} onChange={onChange} />
      <bdi>{name}</bdi> <span class="chip-count">{typeof count === 'number' && formatNumber(count)}</span>
    </label>
  );
}
