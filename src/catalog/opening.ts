import { isTimeZone, localMinute } from './hours/clock.js';
import type { Calendar } from './hours/days.js';
import { calendarOf } from './hours/holidays.js';
import { parseSpecialHours, rulesOf } from './hours/parse.js';
import { listDays, MAX_DAYS, type ShopDay } from './hours/periods.js';
import { DAY, dependsOnHolidays, NO_HOLIDAYS, OPEN, type Rule, stateAt, UNKNOWN } from './hours/schedule.js';
import { zoneAt } from './hours/zones.js';
import type { Shop } from './tables.js';

type Located = Pick<Shop, 'timeZone' | 'latitude' | 'longitude'>;
type Placed = Located & Pick<Shop, 'country' | 'region'>;
type WithHours = Placed & Pick<Shop, 'openHours' | 'specialHours' | 'status'>;

/** Their first use takes some 40 ms, which no request should wait for. */
export function loadZones(): void {
  localMinute(zoneAt(0, 0), 0);
}

export function zoneOf({ timeZone, latitude, longitude }: Located): string | null {
  return timeZone ?? (latitude === null ? null : zoneAt(latitude, longitude as number));
}

/** A location tells a shop's country better than a zone that was given, which may be a neighbour's. */
export function holidaysOf(shop: Placed): Calendar {
  return calendarOf(shop, () =>
    shop.latitude === null ? shop.timeZone : zoneAt(shop.latitude, shop.longitude as number),
  );
}

/** Undefined unless the shop's hours and its zone are known. `minute` is `time` on its own clock. */
function hoursAt(
  shop: WithHours,
  time: number,
): { rules: readonly Rule[]; calendar: Calendar; minute: number } | undefined {
  const rules = rulesOf(shop.openHours, shop.specialHours);
  const zone = rules && zoneOf(shop);
  if (!rules || !zone || !isTimeZone(zone)) return undefined;
  const calendar = dependsOnHolidays(rules) ? holidaysOf(shop) : NO_HOLIDAYS;
  return { rules, calendar, minute: localMinute(zone, time) as number };
}

/** Null if that is not known. `time` is in milliseconds since 1970. */
export function isOpen(shop: WithHours, time: number): boolean | null {
  if (shop.status !== 'OPERATING') return false;
  const hours = hoursAt(shop, time);
  const state = hours ? stateAt(hours.rules, hours.calendar, hours.minute) : UNKNOWN;
  return state >= UNKNOWN ? null : state === OPEN;
}

/** The days from the one that it is at `time` in the shop's zone. */
export function daysOf(shop: WithHours, time: number, count: number): ShopDay[] | null {
  const hours = hoursAt(shop, time);
  if (!hours) return null;
  const rules = shop.status === 'OPERATING' ? hours.rules : [];
  const specialCount = parseSpecialHours(shop.specialHours ?? '')?.length ?? 0;
  const days = Math.max(Math.min(count, MAX_DAYS), 0);
  return listDays(rules, specialCount, hours.calendar, Math.floor(hours.minute / DAY), days);
}
