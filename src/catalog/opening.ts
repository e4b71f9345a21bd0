import { isTimeZone, minuteOfWeek } from './hours/clock.js';
import { parseHours } from './hours/parse.js';
import type { WeeklyHours } from './hours/weekly-hours.js';
import { zoneAt } from './hours/zones.js';
import type { Shop } from './tables.js';

/** Opening hours that were understood, and the zone that they are meant in. */
export interface LocalHours {
  readonly hours: WeeklyHours;
  readonly zone: string;
}

type Located = Pick<Shop, 'timeZone' | 'latitude' | 'longitude'>;
type WithHours = Located & Pick<Shop, 'openHours'>;

/** Their first use takes some 40 ms, which no request should wait for. */
export function loadZones(): void {
  minuteOfWeek(zoneAt(0, 0), 0);
}

export function zoneOf({ timeZone, latitude, longitude }: Located): string | null {
  return timeZone ?? (latitude === null ? null : zoneAt(latitude, longitude as number));
}

export function localHours(shop: WithHours): LocalHours | undefined {
  const { openHours } = shop;
  const hours = openHours && parseHours(openHours);
  const zone = hours && zoneOf(shop);
  return hours && zone && isTimeZone(zone) ? { hours, zone } : undefined;
}

/** Null if that is not known. `time` is in milliseconds since 1970. */
export function isOpen(shop: WithHours, time: number): boolean | null {
  const local = localHours(shop);
  if (!local) return null;
  const minute = minuteOfWeek(local.zone, time) as number;
  return local.hours.isKnownAt(minute) ? local.hours.isOpenAt(minute) : null;
}
