import type { JSX } from 'preact';
import type { ShopInForm } from './control.js';

/** In the order of an address. */
export const ADDRESS_FIELDS = ['address', 'city', 'region', 'postalCode', 'country'];

const hasPosition = ({ typed }: ShopInForm): boolean =>
  Boolean((typed('location') as { latitude: string }).latitude.trim());
const isBlank = ({ typed }: ShopInForm, name: string): boolean => !(typed(name) as string).trim();
const isUnderOldPin = (shop: ShopInForm): boolean =>
  !shop.isEdited('location') && ADDRESS_FIELDS.some(shop.isEdited);

function aboutPosition(shop: ShopInForm): string | undefined {
  if (!hasPosition(shop))
    return 'Without a position, the shop is missing from the map and from searches by distance.';
  if (isUnderOldPin(shop)) {
    return shop.accuracy === 'GIVEN'
      ? 'The address has changed, and the pin has not. Move it if the shop has moved.'
      : 'This position was found from the old address, so saving drops it. Place the pin to keep the shop on the map.';
  }
  return shop.accuracy === 'TOWN' && !shop.isEdited('location')
    ? 'This is only the middle of its town. Click the map where the shop is.'
    : undefined;
}

/** Hours that are not understood are pointed out beside their field. */
function aboutOpenNow(shop: ShopInForm): string | undefined {
  if (shop.typed('status') !== 'OPERATING') return 'With this status, the shop is missing from “open now”.';
  if (isBlank(shop, 'openHours') && isBlank(shop, 'specialHours'))
    return 'Without opening hours, the shop is missing from “open now”.';
  return isBlank(shop, 'timeZone') && !hasPosition(shop)
    ? 'Without a position or a time zone, the shop is missing from “open now”.'
    : undefined;
}

const ABOUT: Record<string, (shop: ShopInForm) => string | undefined> = {
  Place: aboutPosition,
  Hours: aboutOpenNow,
};

/** Says where visitors will not find the shop, by what a section of the form holds. */
export function Absence({ section, shop }: { section: string; shop: ShopInForm }): JSX.Element | null {
  const text = ABOUT[section]?.(shop);
  return text ? <p class="notice warn absence">{text}</p> : null;
}
