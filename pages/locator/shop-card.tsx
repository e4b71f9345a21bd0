import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { words } from '../shared/language.js';
import type { QueryState } from '../shared/use-query.js';
import { Failure, Loading } from './failure.js';
import { Icon } from './icon.js';
import type { CardQuery } from './locator.generated.js';
import { type Shop, ShopDetails } from './shop-details.js';
import type { State } from './state.js';

interface Props {
  card: QueryState<CardQuery>;
  /** Undefined until this shop has been read. */
  shop: Shop | undefined;
  state: State;
  onClose(): void;
}

export function ShopCard({ card, shop, state, onClose }: Props): VNode {
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement;
    // A frame that took the focus as it loaded would scroll its host's page.
    if (document.hasFocus()) element.current?.focus({ preventScroll: true });
    // The list can take the focus only once it is shown again.
    return () =>
      queueMicrotask(() => {
        if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
      });
  }, []);

  function content(): VNode {
    if (shop) return <ShopDetails shop={shop} state={state} />;
    if (card.loading) return <Loading />;
    if (card.error && card.error.code !== 'BAD_USER_INPUT') return <Failure error={card.error} />;
    return <p class="message">{words.noSuchShop}</p>;
  }

  return (
    <article
      ref={element}
      class="card"
      aria-label={words.shop}
      tabIndex={-1}
      onClickCapture={dropSecondClick}
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
    >
      <button type="button" class="plain" onClick={onClose}>
        <Icon name="back" /> {words.backToList}
      </button>
      {content()}
    </article>
  );
}

/** The card opens under a double click on the list, whose second click is not meant for it. */
function dropSecondClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
