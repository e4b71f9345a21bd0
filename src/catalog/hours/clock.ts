import { LRUCache } from 'lru-cache';
import { DAY } from './weekly-hours.js';

const MINUTE_MS = 60_000;
const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];

/** It leaves out offsets, which newer versions of Node take, and which know no daylight saving. */
const ZONE_NAME = /^[a-z][\w+/-]{1,40}$/i;
/** Intl also takes abbreviations that IANA does not have, and to it "BST" is Bangladesh. */
const ABBREVIATION = /^(?!UTC|UCT|GMT|[CEMW]ET|[EHM]ST|PRC|RO[CK])[a-z]{3}$/i;
/** Intl also keeps names that IANA has withdrawn. */
const WITHDRAWN = /^(SystemV\/.*|US\/Pacific-New|Canada\/East-Saskatchewan)$/i;
/** Zones on the map that are newer than the oldest supported Node, each with one that keeps the same time. */
const STAND_INS = new Map([['America/Coyhaique', 'America/Punta_Arenas']]);

/** The wall clock of one zone. It remembers its last reading, since a search asks for the same one for each shop. */
class Clock {
  private epochMinute = Number.NaN;
  private reading = 0;

  constructor(private readonly format: Intl.DateTimeFormat) {}

  minuteOfWeek(epochMinute: number): number {
    if (epochMinute !== this.epochMinute) {
      const parts = this.format.formatToParts(epochMinute * MINUTE_MS);
      const part = (name: string): string => parts.find(({ type }) => type === name)?.value as string;
      this.reading =
        WEEKDAYS.indexOf(part('weekday')) * DAY + Number(part('hour')) * 60 + Number(part('minute'));
      this.epochMinute = epochMinute;
    }
    return this.reading;
  }
}

/** There are about 600 names. False marks one that is not known. */
const clocks = new LRUCache<string, Clock | false>({ max: 1000 });

function clockOf(zone: string): Clock | false {
  let clock = clocks.get(zone);
  if (clock !== undefined) return clock;
  if (!ZONE_NAME.test(zone) || ABBREVIATION.test(zone) || WITHDRAWN.test(zone)) return false;
  try {
    const timeZone = STAND_INS.get(zone) ?? zone;
    const fields = { weekday: 'short', hour: 'numeric', minute: 'numeric', hourCycle: 'h23' } as const;
    clock = new Clock(new Intl.DateTimeFormat('en-US', { timeZone, ...fields }));
  } catch {
    clock = false;
  }
  clocks.set(zone, clock);
  return clock;
}

export function isTimeZone(name: string): boolean {
  return clockOf(name) !== false;
}

/** Minutes since Monday 00:00 on the wall clock of an IANA zone, or undefined if there is no such zone. */
export function minuteOfWeek(zone: string, epochMilliseconds: number): number | undefined {
  const clock = clockOf(zone);
  return clock ? clock.minuteOfWeek(Math.floor(epochMilliseconds / MINUTE_MS)) : undefined;
}
