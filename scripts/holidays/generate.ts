// Makes data/holidays.tsv: npm install --no-package-lock --prefix scripts/holidays && npx tsx scripts/holidays/generate.ts
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Holidays from 'date-holidays';
import { FIRST_DAY, FIRST_YEAR, LAST_YEAR } from '../../src/catalog/hours/holidays.js';
import { type Country, countryNamed, regionNamed } from '../../src/places/lands.js';

const DAY_MS = 86_400_000;
const UNKNOWN_REGION = '-';
const library = new Holidays();

/** The library's divisions that are a part of a region, with that region's name or code, or lie in none, with ''. */
const PARTS: Record<string, Record<string, string>> = {
  FR: { 57: 'Grand Est', 67: 'Grand Est', 68: 'Grand Est' },
  BE: { DE: 'WAL' },
  GB: { ALD: '' },
  IN: { DD: 'DH', DN: 'DH' },
  RU: { CR: '', MR: 'MO', NO: 'SE', SEV: '' },
};
/** Days off for some people only, which the library lists as public. */
const FOR_SOME = /^(Women|Youth|Children|Military)/;

/** By country, the library's rules that are wrong, with null, and those that it lacks, with their names. */
const CORRECTIONS: Record<string, Record<string, string | null>> = {
  IM: {
    '07-05': null,
    '07-05 if saturday,sunday then next monday': 'Tynwald Day',
    '1st monday before 09-01': 'Summer bank holiday',
  },
};

type Days = Map<number, { name: string; isCertain: boolean }>;

function daysOf(...land: [string, string?, string?]): Days {
  const holidays = new Holidays(...land, { types: ['public'], languages: ['en'] });
  for (const [rule, name] of Object.entries(CORRECTIONS[land[0]] ?? {})) {
    if (name) holidays.setHoliday(rule, name);
    else holidays.unsetRule(rule);
  }
  // In UTC every day has 24 hours.
  holidays.setTimezone('UTC');
  const days: Days = new Map();
  for (let year = FIRST_YEAR; year <= LAST_YEAR; year++) {
    for (const { date, start, end, name, note } of holidays.getHolidays(year, 'en')) {
      // One that begins at sundown has the date of the next day.
      const first = Date.parse(date.slice(0, 10)) / DAY_MS;
      const hours = (end.getTime() - start.getTime()) / 3_600_000;
      for (let ahead = 0; ahead < Math.max(1, Math.round(hours / 24)); ahead++) {
        const isWhole = hours >= 18 && (ahead > 0 || date.slice(11, 16) === '00:00');
        const isCertain = isWhole && !FOR_SOME.test(note ?? '');
        if (!days.get(first + ahead)?.isCertain) days.set(first + ahead, { name, isCertain });
      }
    }
  }
  return days;
}

/** For a shop that is under one of these calendars. */
function anyOf(calendars: Days[]): Days {
  const days: Days = new Map();
  for (const [day, { name }] of calendars.flatMap((each) => [...each]))
    if (!days.has(day))
      days.set(day, { name, isCertain: calendars.every((each) => each.get(day)?.isCertain) });
  return days;
}

function calendarsOf(country: Country): Map<string, Days> {
  const { code } = country;
  const national = daysOf(code);
  const divisions = Object.entries(library.getStates(code, 'en') ?? {}).map(([state, name]) => {
    const smaller = Object.keys(library.getRegions(code, state) ?? {}).map((each) =>
      daysOf(code, state, each),
    );
    const parent = PARTS[code]?.[state];
    const own =
      parent === undefined ? (regionNamed(name, country) ?? regionNamed(state, country)) : undefined;
    // France's overseas departments are countries here. Any other division that is not found may be in any region.
    const liesApart = parent === '' || (code === 'FR' && !parent);
    if (!own && !parent && !liesApart) console.log(`No region for ${code}-${state} ${name}`);
    const region = own ?? (parent ? regionNamed(parent, country) : undefined);
    return { days: anyOf([daysOf(code, state), ...smaller]), region, isWhole: Boolean(own), liesApart };
  });
  const calendars = new Map<string, Days>();
  if (divisions.length === 0) return calendars.set(UNKNOWN_REGION, national);
  for (const region of country.regions) {
    const within = divisions.filter((each) => each.region === region);
    const anywhere = divisions.filter((each) => !each.region && !each.liesApart);
    const days = within.some(({ isWhole }) => isWhole)
      ? within.map((each) => each.days)
      : [national, ...[...within, ...anywhere].map((each) => each.days)];
    if (region.code) calendars.set(region.code, anyOf(days));
  }
  return calendars.set(UNKNOWN_REGION, anyOf([...calendars.values(), ...divisions.map(({ days }) => days)]));
}

/** One for the dates that have the same name and are kept by the same regions. */
function linesOf(calendars: Map<string, Days>): string[] {
  const lines = new Map<string, number[]>();
  const all = [...calendars];
  const listed = (parts: string[]): string => (parts.length === all.length ? '*' : parts.join(' '));
  for (const day of [...new Set(all.flatMap(([, days]) => [...days.keys()]))].sort((a, b) => a - b)) {
    for (const name of new Set(all.flatMap(([, days]) => days.get(day)?.name ?? []))) {
      const partsWhere = (isCertain: boolean): string[] =>
        all
          .filter(([, days]) => days.get(day)?.name === name && days.get(day)?.isCertain === isCertain)
          .map(([part]) => part);
      const key = `\t${name.replace(/\s+/g, ' ')}\t${listed(partsWhere(true))}\t${listed(partsWhere(false))}`;
      lines.set(key, [...(lines.get(key) ?? []), day]);
    }
  }
  return [...lines].map(
    ([key, days]) => `${key}\t${days.map((day, at) => day - (days[at - 1] ?? FIRST_DAY)).join(' ')}`,
  );
}

/** A zone's first country is the one that it is named after. An old name, such as US/Eastern, has that of its zone. */
function zonesByCountry(): Map<string, string[]> {
  const require = createRequire(new URL('../../package.json', import.meta.url));
  const { zones } = require('moment-timezone/data/meta/latest.json');
  const links: string[][] = require('moment-timezone/data/packed/latest.json').links.map((link: string) =>
    link.split('|'),
  );
  const countryOf = new Map(Object.keys(zones).map((zone) => [zone, zones[zone].countries[0] as string]));
  for (const [zone, alias = ''] of links) {
    const alike = [zone, ...links.filter(([other]) => other === zone).map(([, name]) => name)];
    const countries = new Set(alike.flatMap((name = '') => zones[name]?.countries[0] ?? []));
    if (!zones[alias] && countries.size === 1 && alias.includes('/')) countryOf.set(alias, [...countries][0]);
  }
  const byCountry = new Map<string, string[]>();
  for (const [zone, country] of countryOf) byCountry.set(country, [...(byCountry.get(country) ?? []), zone]);
  return byCountry;
}

const known = library.getCountries();
const lines = [...zonesByCountry()].sort().flatMap(([code, zones]) => {
  const country = countryNamed(code);
  const calendars = country && code in known ? calendarsOf(country) : new Map<string, Days>();
  const regions = [...calendars.keys()].filter((part) => part !== UNKNOWN_REGION);
  return [`${code}\t${zones.sort().join(' ')}\t${regions.join(' ')}`, ...linesOf(calendars)];
});
writeFileSync(new URL('../../data/holidays.tsv', import.meta.url), `${lines.join('\n')}\n`);
