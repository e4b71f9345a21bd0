// Public holidays, from the table that scripts/holidays makes of date-holidays.
import { readFileSync } from 'node:fs';
import { countryNamed, landOf, regionNamed } from '../../places/lands.js';
import type { Calendar, Holiday } from './days.js';

export const [FIRST_YEAR, LAST_YEAR] = [2020, 2050];
const dayOf = (year: number): number => Date.UTC(year, 0, 1) / 86_400_000;
export const FIRST_DAY = dayOf(FIRST_YEAR);
const END_DAY = dayOf(LAST_YEAR + 1);

const ANY_DAY_MAY_BE: Holiday = { name: undefined, isCertain: false };
const UNKNOWN_CALENDAR: Calendar = () => ANY_DAY_MAY_BE;

/** A country's part of the table. */
interface Section {
  /** The regions whose holidays are not those of an unknown region. */
  readonly regions: readonly string[];
  readonly start: number;
  readonly end: number;
}

/** It is read when a shop first needs it, and a calendar is unpacked when it is first asked. */
class Table {
  readonly countryOfZone = new Map<string, string>();
  readonly sections = new Map<string, Section>();
  private readonly calendars = new Map<string, Calendar>();

  /** A line is a country with its zones and regions, or a holiday of the last country if it begins with a tab. */
  constructor(private readonly bytes: Buffer) {
    const lines = [...bytes.toString('latin1').matchAll(/^(\w+)\t(.*)\t(.*)\n/gm)];
    for (const [at, { 0: line, 1: country = '', 2: zones = '', 3: regions = '', index }] of lines.entries()) {
      for (const zone of zones.split(' ')) this.countryOfZone.set(zone.toLowerCase(), country);
      const [start, end] = [index + line.length, lines[at + 1]?.index ?? bytes.length];
      if (end > start) this.sections.set(country, { regions: regions.split(' '), start, end });
    }
  }

  calendar(country: string, region: string | undefined): Calendar {
    const section = this.sections.get(country);
    if (!section) return UNKNOWN_CALENDAR;
    const part = region && section.regions.includes(region) ? region : '-';
    let calendar = this.calendars.get(`${country} ${part}`);
    if (!calendar) {
      let days: Map<number, Holiday> | undefined;
      calendar = (day) => {
        days ??= this.unpack(section, part);
        return day >= FIRST_DAY && day < END_DAY ? days.get(day) : ANY_DAY_MAY_BE;
      };
      this.calendars.set(`${country} ${part}`, calendar);
    }
    return calendar;
  }

  /** A holiday has its name, who keeps it, who may, and the days from each of its dates to the next. `-` is an unknown region, and `*` is all. */
  private unpack({ start, end }: Section, part: string): Map<number, Holiday> {
    const days = new Map<number, Holiday>();
    for (const line of this.bytes.toString('utf8', start, end - 1).split('\n')) {
      const [, name, keepers = '', possible = '', gaps = ''] = line.split('\t');
      const has = (parts: string): boolean => parts === '*' || parts.split(' ').includes(part);
      const holiday = { name: structuredClone(name), isCertain: has(keepers) };
      if (!holiday.isCertain && !has(possible)) continue;
      let day = FIRST_DAY;
      for (const gap of gaps.split(' ')) {
        day += Number(gap);
        days.set(day, holiday);
      }
    }
    return days;
  }
}

let table: Table | undefined;

/** The same function for all shops of a region. `zone` gives the country of a shop that names none. */
export function calendarOf(
  written: { country: string | null; region: string | null },
  zone: () => string | null,
): Calendar {
  table ??= new Table(readFileSync(new URL('../../../data/holidays.tsv', import.meta.url)));
  const land = written.country ? landOf(written) : undefined;
  if (land?.country) return table.calendar(land.country.code, land.region?.code);
  const country =
    countryNamed(table.countryOfZone.get(zone()?.toLowerCase() ?? '') ?? '') ?? landOf(written).country;
  if (!country) return UNKNOWN_CALENDAR;
  return table.calendar(
    country.code,
    written.region ? regionNamed(written.region, country)?.code : undefined,
  );
}
