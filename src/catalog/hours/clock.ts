import { createRequire } from 'node:module';
import type { MomentTimezone, MomentZone } from 'moment-timezone';
import { DAY, WEEK } from './weekly-hours.js';

const MINUTE_MS = 60_000;
/** 1970 began on a Thursday. */
const EPOCH_MINUTE_OF_WEEK = 3 * DAY;

/** The wall clock of one zone. It remembers its last reading, since a search asks for the same one for each shop. */
class Clock {
  private epochMinute = Number.NaN;
  private reading = 0;

  constructor(private readonly zone: MomentZone) {}

  minuteOfWeek(epochMinute: number): number {
    if (epochMinute !== this.epochMinute) {
      // Its offsets are minutes behind UTC, and some old ones have a fraction.
      const local = Math.floor(epochMinute - this.zone.utcOffset(epochMinute * MINUTE_MS));
      this.reading = (((local + EPOCH_MINUTE_OF_WEEK) % WEEK) + WEEK) % WEEK;
      this.epochMinute = epochMinute;
    }
    return this.reading;
  }
}

/** Intl has the rules of the day on which Node was released, so nodes of two versions would disagree. */
let rules: MomentTimezone | undefined;
/** IANA's names, by their lower case. The library would also take `Europe_Paris` and `constructor`. */
let names: Map<string, string> | undefined;
/** By IANA's spelling. A zone is unpacked when it is first used. */
const clocks = new Map<string, Clock>();

function spellingOf(zone: string): string | undefined {
  rules ??= createRequire(import.meta.url)('moment-timezone').tz as MomentTimezone;
  names ??= new Map(rules.names().map((name) => [name.toLowerCase(), name]));
  // The Kelvin sign has k as its lower case.
  return /^[ -~]+$/.test(zone) ? names.get(zone.toLowerCase()) : undefined;
}

function findClock(zone: string): Clock | undefined {
  const name = spellingOf(zone);
  if (name && !clocks.has(name)) clocks.set(name, new Clock(rules?.zone(name) as MomentZone));
  return name === undefined ? undefined : clocks.get(name);
}

export function isTimeZone(name: string): boolean {
  return clocks.has(name) || spellingOf(name) !== undefined;
}

/** Days since 1970 on the calendar of an IANA zone, which must exist. */
export function dateIn(zone: string, time: number): number {
  return Math.floor((time / MINUTE_MS - (rules?.zone(zone)?.utcOffset(time) ?? 0)) / DAY);
}

/** Minutes since Monday 00:00 on the wall clock of an IANA zone, or undefined if there is no such zone. */
export function minuteOfWeek(zone: string, epochMilliseconds: number): number | undefined {
  return (clocks.get(zone) ?? findClock(zone))?.minuteOfWeek(Math.floor(epochMilliseconds / MINUTE_MS));
}
