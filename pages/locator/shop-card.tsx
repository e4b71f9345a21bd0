import { LatLng } from 'leaflet';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { joined, nameOf } from '../shared/text.js';
import { formatDistance } from '../shared/units.js';
import type { QueryState } from '../shared/use-query.js';
import { WebsiteLink } from '../shared/website-link.js';
import { Week } from '../shared/week.js';
import { Failure, Loading } from './failure.js';
import { Icon } from './icon.js';
import type { CardQuery } from './locator.generated.js';
import type { Origin } from './state.js';
import { Traits } from './traits.js';

type Shop = NonNullable<CardQuery['shop']>;

interface Props {
  card: QueryState<CardQuery>;
  /** Undefined until this shop has been read. */
  shop: Shop | undefined;
  origin: Origin | undefined;
  onClose(): void;
}

export function ShopCard({ card, shop, origin, onClose }: Props): VNode {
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
    if (shop) return <Details shop={shop} origin={origin} />;
    if (card.loading) return <Loading />;
    if (card.error && card.error.code !== 'BAD_USER_INPUT') return <Failure error={card.error} />;
    return <p class="message">This shop is not in the catalogue.</p>;
  }

  return (
    <article
      ref={element}
      class="card"
      aria-label="Shop"
      tabIndex={-1}
      onClickCapture={dropSecondClick}
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
    >
      <button type="button" class="plain" onClick={onClose}>
        <Icon name="back" /> Back to the list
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

function Details({ shop, origin }: { shop: Shop; origin: Origin | undefined }): VNode {
  const { location, phone, website, openHours } = shop;
  const address = [shop.address, shop.area, joined([shop.city, shop.region, shop.postalCode]), shop.country];
  const addressLines = joined(address, '\n');
  const destination = location
    ? `${location.latitude},${location.longitude}`
    : shop.address && joined(address);
  const meters =
    origin &&
    location &&
    new LatLng(location.latitude, location.longitude).distanceTo([
      origin.location.latitude,
      origin.location.longitude,
    ]);
  return (
    <>
      <h2>
        <bdi>{nameOf(shop)}</bdi>
      </h2>
      <Traits shop={shop} />
      <p class="actions">
        {destination && (
          <a
            class="button primary"
            href={`https://www.google.com/maps/dir/?api=1&destination=${encodeURIComponent(destination)}`}
            target="_blank"
            rel="noopener noreferrer"
          >
            <Icon name="directions" /> Directions
          </a>
        )}
        {typeof meters === 'number' && (
          <span class="muted">
            {formatDistance(meters)} from {origin?.name ?? 'you'}
          </span>
        )}
      </p>
      <dl>
        <Fact name="Address" value={addressLines && <bdi>{addressLines}</bdi>} />
        <Fact name="Phone" value={phone && <Phone phone={phone} />} />
        <Fact name="Website" value={website && <WebsiteLink website={website} />} />
        <Fact name="Hours" value={openHours && <Hours shop={shop} />} />
      </dl>
    </>
  );
}

/** Where the week leaves anything unknown, the shop's own words say more than the table can. */
function Hours({ shop: { openHours, weeklyHours, timeZone } }: { shop: Shop }): VNode {
  if (!weeklyHours) return <bdi>{openHours}</bdi>;
  return (
    <>
      <Week periods={weeklyHours} timeZone={timeZone} />
      {weeklyHours.some(({ known }) => !known) && (
        <small class="muted">
          As given: <bdi>{openHours}</bdi>
        </small>
      )}
    </>
  );
}

function Fact({ name, value }: { name: string; value: VNode | string | null }): VNode | null {
  if (!value) return null;
  return (
    <>
      <dt class="muted">{name}</dt>
      <dd>{value}</dd>
    </>
  );
}

/** Only one plain number is a link. Anything else, such as two numbers or an extension, would be misdialled. */
function Phone({ phone }: { phone: string }): VNode {
  // The 0 of +44 (0)20 is not dialled from abroad.
  const dialled = phone.replace(/^(\+\d+ ?)\(0\)/, '$1').replace(/[\s().-]/g, '');
  return /^\+?\d{3,15}$/.test(dialled) ? <a href={`tel:${dialled}`}>{phone}</a> : <span>{phone}</span>;
}
