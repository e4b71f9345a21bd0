import { createRequire } from 'node:module';
import type { MomentTimezone, MomentZone } from 'moment-timezone';
import { A_MONDAY, DAY, WEEK } from './schedule.js';

const MINUTE_MS = 60_000;

/** The wall clock of one zone. It remembers its last reading, since a search asks for the same one for each shop. */
class Clock {
  private epochMinute = Number.NaN;
  private reading = 0;

  constructor(private readonly zone: MomentZone) {}

  minuteAt(epochMinute: number): number {
    if (epochMinute !== this.epochMinute) {
      // Its offsets are minutes behind UTC, and some old ones have a fraction.
      this.reading = Math.floor(epochMinute - this.zone.utcOffset(epochMinute * MINUTE_MS));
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

/** Minutes since 1970 on the wall clock of an IANA zone, or undefined if there is no such zone. */
export function localMinute(zone: string, epochMilliseconds: number): number | undefined {
  return (clocks.get(zone) ?? findClock(zone))?.minuteAt(Math.floor(epochMilliseconds / MINUTE_MS));
}

/** Minutes since Monday 00:00. */
export function minuteOfWeek(minuteSince1970: number): number {
  return (((minuteSince1970 - A_MONDAY * DAY) % WEEK) + WEEK) % WEEK;
}
