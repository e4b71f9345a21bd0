import type { JSX } from 'preact';
import { hashOf, type Params } from '../route.js';
import { useStore } from '../ui/store.js';
import { NEW_SHOP } from './draft.js';
import { drafts } from './drafts.js';
import { nameIn } from './use-editor.js';

interface Props {
  /** The shop whose form is shown. */
  open: string | undefined;
  /** The list to go back to. */
  params: Params | undefined;
}

/** Leads back to the forms that were left with typing in them. */
export function UnsavedNotice({ open, params }: Props): JSX.Element | null {
  const left = [...useStore(drafts).values()].filter(({ base }) => base.id !== open);
  if (left.length === 0) return null;
  return (
    <aside class="unsaved row" aria-label="Unsaved changes">
      Not saved yet:
      {left.map(({ base }) => (
        <a key={base.id} class="clipped" href={hashOf('shops', { ...params, shop: base.id })}>
          {base.id === NEW_SHOP.id ? 'A new shop' : nameIn(base)}
        </a>
      ))}
    </aside>
  );
}
