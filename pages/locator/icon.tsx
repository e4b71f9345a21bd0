import type { VNode } from 'preact';

const PATHS = {
  search: 'M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0zM15.5 15.5 20 20',
  close: 'M6 6l12 12M18 6 6 18',
  back: 'M14 6l-6 6 6 6',
  locate:
    'M19 12a7 7 0 1 1-14 0 7 7 0 0 1 14 0zM13.5 12a1.5 1.5 0 1 1-3 0 1.5 1.5 0 0 1 3 0zM12 2v3M12 19v3M2 12h3M19 12h3',
  place: 'M12 21c-4-4-7-7.5-7-11a7 7 0 0 1 14 0c0 3.5-3 7-7 11zM14 10a2 2 0 1 1-4 0 2 2 0 0 1 4 0z',
  shop: 'M3 10l2-6h14l2 6zM5 10v10h14V10M10 20v-5h4v5',
  link: 'M10 14a4 4 0 0 0 6 0l3-3a4.2 4.2 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-3 3a4.2 4.2 0 0 0 6 6l1-1',
  tick: 'M5 12l5 5 9-10',
  directions: 'M20 4 4 11l7 2 2 7z',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
