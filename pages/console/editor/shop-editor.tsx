import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { CategoryNames } from '../categories/category-names.js';
import { hashOf } from '../route.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { DeletedNotice } from './deleted-notice.js';
import { NEW_SHOP } from './draft.js';
import { ShopForm } from './shop-form.js';
import { nameIn, useEditor } from './use-editor.js';
import './editor.css';

const outOfDate = ({ message }: Error): Error =>
  new Error(`This may not be the shop as it is now. ${message}`);

/** `id` is a shop's, or `new`. */
export function ShopEditor({ id, onClose }: { id: string; onClose(): void }): JSX.Element {
  const editor = useEditor(id);
  const { draft, query, latest } = editor;
  const isNew = id === NEW_SHOP.id;
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus(), []);

  function closeOnEscape({ key, target, defaultPrevented, isComposing }: KeyboardEvent): void {
    const isTaken = defaultPrevented || isComposing || (target as Element).closest('dialog');
    if (key === 'Escape' && !isTaken) onClose();
  }

  return (
    <CategoryNames>
      <section class="editor" aria-label="Shop" onKeyDown={closeOnEscape}>
        <header class="row">
          <h2 ref={heading} class="clipped" tabIndex={-1}>
            <bdi>{isNew ? 'New shop' : draft ? nameIn(draft.base) : 'Shop'}</bdi>
          </h2>
          {!isNew && (
            <a class="button small" href={hashOf('history', { shop: id })}>
              History
            </a>
          )}
          <button type="button" class="small" onClick={onClose}>
            Close
          </button>
        </header>
        {latest === null && <DeletedNotice id={id} editor={editor} />}
        <ErrorNotice
          error={draft && query.error ? outOfDate(query.error) : query.error}
          onRetry={query.reload}
        />
        {!draft && query.loading && <p class="empty">Loading…</p>}
        {draft && <ShopForm draft={draft} editor={editor} onDeleted={onClose} />}
      </section>
    </CategoryNames>
  );
}
