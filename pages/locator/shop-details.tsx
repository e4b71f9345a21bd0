import { LatLng } from 'leaflet';
import type { ComponentChildren, VNode } from 'preact';
import { words } from '../shared/language.js';
import type { Location } from '../shared/map/geometry.js';
import { joined, nameOf } from '../shared/text.js';
import { WebsiteLink } from '../shared/website-link.js';
import { ComingDays } from './coming-days.js';
import { CopyLink } from './copy-link.js';
import { Icon } from './icon.js';
import type { CardQuery } from './locator.generated.js';
import { type Origin, type State, searchForShop } from './state.js';
import { distanceTo, Traits } from './traits.js';
import { countryLabel, phoneLabel } from './wording.js';

export type Shop = NonNullable<CardQuery['shop']>;

function addressOf({ address, area, city, region, postalCode, country }: Shop, separator: string): string {
  return joined([address, area, joined([city, region, postalCode]), countryLabel(country)], separator);
}

/** A position that was only found is a guess, and the visitor's map will place the address better. */
function destinationOf(shop: Shop): string | undefined {
  const { location, locationAccuracy, address, name, status } = shop;
  if (status === 'PERMANENTLY_CLOSED') return undefined;
  if (location && locationAccuracy === 'GIVEN') return `${location.latitude},${location.longitude}`;
  if (address) return addressOf(shop, ', ');
  return location && name ? joined([name, addressOf(shop, ', ')]) : undefined;
}

function distanceFrom(origin: Origin, shop: Shop, { latitude, longitude }: Location): string {
  const meters = new LatLng(latitude, longitude).distanceTo([
    origin.location.latitude,
    origin.location.longitude,
  ]);
  const distance = distanceTo(shop, meters);
  if (distance === words.inTown) return distance;
  return origin.name ? words.distanceFrom(distance, origin.name) : words.distanceFromYou(distance);
}

export function ShopDetails({ shop, state }: { shop: Shop; state: State }): VNode {
  const { location, phone, website, openHours, specialHours, status } = shop;
  const address = addressOf(shop, '\n');
  const destination = destinationOf(shop);
  return (
    <>
      <h2>
        <bdi>{nameOf(shop)}</bdi>
      </h2>
      <Traits shop={shop} />
      {state.origin && location && <small class="muted">{distanceFrom(state.origin, shop, location)}</small>}
      <p class="actions">
        {destination && (
          <a
            class="button primary"
            href={`https://www.google.com/maps/dir/?api=1&destination=${encodeURIComponent(destination)}`}
            target="_blank"
            rel="noopener noreferrer"
          >
            <Icon name="directions" /> {words.directions}
          </a>
        )}
        <CopyLink link={new URL(`?${searchForShop(state, shop.id)}`, window.location.href).href} />
      </p>
      <dl>
        {address && (
          <Fact name={words.address}>
            <bdi>{address}</bdi>
            {shop.locationAccuracy === 'TOWN' && <small class="unusual">{words.onlyTownKnown}</small>}
          </Fact>
        )}
        {phone && (
          <Fact name={words.phone}>
            <Phone phone={phoneLabel(phone, shop.country)} />
          </Fact>
        )}
        {website && (
          <Fact name={words.website}>
            <WebsiteLink website={website} />
          </Fact>
        )}
        {(openHours || specialHours) && status === 'OPERATING' && (
          <Fact name={words.hours}>
            <Hours shop={shop} />
          </Fact>
        )}
      </dl>
    </>
  );
}

/** Where the days leave anything unknown, the shop's own words say more than the table can. */
function Hours({ shop: { openHours, specialHours, days } }: { shop: Shop }): VNode {
  const given = <bdi>{joined([openHours, specialHours], '\n')}</bdi>;
  if (!days?.some(({ known }) => known)) return given;
  const isInDoubt = days.some(
    (day) => !day.known || day.periods.some((each) => !each.known && !each.openEnd),
  );
  return (
    <>
      <ComingDays days={days} />
      {isInDoubt && (
        <small class="muted">
          {words.asGiven} {given}
        </small>
      )}
    </>
  );
}

function Fact({ name, children }: { name: string; children: ComponentChildren }): VNode {
  return (
    <>
      <dt class="muted">{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

/** Only one plain number is a link. Anything else, such as two numbers or an extension, would be misdialled. */
function Phone({ phone }: { phone: string }): VNode {
  // The 0 of +44 (0)20 is not dialled from abroad.
  const dialled = phone.replace(/^(\+\d+ ?)\(0\)/, '$1').replace(/[\s().-]/g, '');
  return /^\+?\d{3,15}$/.test(dialled) ? <a href={`tel:${dialled}`}>{phone}</a> : <span>{phone}</span>;
}
