import { isTimeZone, localMinute, minuteOfWeek } from '../../catalog/hours/clock.js';
import type { Calendar } from '../../catalog/hours/days.js';
import { rulesOf } from '../../catalog/hours/parse.js';
import {
  dependsOnDate,
  dependsOnHolidays,
  NO_HOLIDAYS,
  OPEN,
  type Rule,
  stateAt,
  stateInWeek,
  usualWeek,
} from '../../catalog/hours/schedule.js';
import { STATUSES } from '../../catalog/hours/status.js';
import { holidaysOf, zoneOf } from '../../catalog/opening.js';
import { type ShopPage, townOf } from '../index/shop-reader.js';
import { inBatches, type Steps } from '../steps.js';
import { type Lists, ListsBuilder, NumbersBuilder } from './lists.js';
import { type LeafTest, leavesFor, type Mask, maskOf, rowByRow } from './masks.js';
import { Numbering } from './numbering.js';
import type { Positions } from './positions.js';

const UNKNOWN = -1;

/** Hours that differ from week to week. */
interface DatedHours {
  /** By the number of their text. */
  readonly rules: readonly (readonly Rule[] | undefined)[];
  readonly calendars: readonly Calendar[];
  readonly calendarOfRow: Uint16Array;
}

/** Each shop's zone and its hours: a packed week, or rules if they depend on the date. */
export class OpeningTimes {
  readonly known: Mask;
  /** Visitors ask about the same minute, so each leaf remembers which rows it has tested, for when, and which were open. */
  private readonly testedAt: Float64Array;
  private readonly tested: Mask;
  private readonly open: Mask;

  constructor(
    private readonly weekOfRow: Int32Array,
    private readonly zoneOfRow: Uint16Array,
    private readonly weeks: Lists,
    private readonly zones: readonly string[],
    private readonly dated: DatedHours,
  ) {
    const leaves = leavesFor(weekOfRow.length);
    this.known = maskOf(weekOfRow.length, (row) => weekOfRow[row] !== UNKNOWN);
    this.testedAt = new Float64Array(leaves);
    this.tested = new Int32Array(leaves);
    this.open = new Int32Array(leaves);
  }

  /** For rows whose hours are `known`. */
  openAt(time: number): LeafTest {
    const { testedAt, tested, open, weekOfRow, zoneOfRow } = this;
    const { starts, items } = this.weeks;
    const { rules, calendars, calendarOfRow } = this.dated;
    const minutes: number[] = [];
    const test = rowByRow((row) => {
      const [week, zone] = [weekOfRow[row] as number, zoneOfRow[row] as number];
      minutes[zone] ??= localMinute(this.zones[zone] as string, time) as number;
      const [start, end] = [starts[week] as number, starts[week + 1] as number];
      if (start < end) return stateInWeek(minuteOfWeek(minutes[zone]), items, start, end) === OPEN;
      const calendar = calendars[calendarOfRow[row] ?? 0] as Calendar;
      return stateAt(rules[week] as Rule[], calendar, minutes[zone]) === OPEN;
    });
    return (leaf, bits) => {
      if (testedAt[leaf] !== time) {
        testedAt[leaf] = time;
        tested[leaf] = 0;
        open[leaf] = 0;
      }
      const untested = bits & ~(tested[leaf] as number);
      if (untested !== 0) open[leaf] = (open[leaf] as number) | test(leaf, untested);
      tested[leaf] = (tested[leaf] as number) | bits;
      return bits & (open[leaf] as number);
    };
  }
}

export class OpeningTimesBuilder {
  private readonly texts = new Numbering();
  /** One for each text. It is empty if the text was not understood, or is dated. */
  private readonly weeks = new ListsBuilder();
  private readonly datedRules: (readonly Rule[] | undefined)[] = [];
  /** Of the shops whose hours name holidays. */
  private readonly towns = new Map<number, string>();
  private readonly weekOfShop = new NumbersBuilder();
  private readonly givenZones = new Map<number, string>();

  add(page: ShopPage, at: number): void {
    const isOperating = STATUSES[page.status[at] as number] === 'OPERATING';
    const timeZone = page.timeZone.at(at);
    if (timeZone !== null) this.givenZones.set(this.weekOfShop.length, timeZone);
    const { count } = this.texts;
    const specialHours = (isOperating && page.specialHours.at(at)) || '';
    const openHours = (): string => (isOperating && page.openHours.at(at)) || '';
    // Postgres stores no NUL.
    const text =
      isOperating && !specialHours
        ? page.openHours.numberIn(this.texts, at)
        : this.texts.numberOf(`${openHours()}\0${specialHours}`);
    if (this.texts.count > count) this.addText(rulesOf(openHours(), specialHours));
    const rules = this.datedRules[text];
    if (rules && dependsOnHolidays(rules)) this.towns.set(this.weekOfShop.length, page.town.at(at) as string);
    this.weekOfShop.add(text);
  }

  private addText(rules: readonly Rule[] | undefined): void {
    const isDated = rules && dependsOnDate(rules);
    this.datedRules.push(isDated ? rules : undefined);
    if (rules && !isDated) for (const stretch of usualWeek(rules)) this.weeks.add(stretch);
    this.weeks.endList();
  }

  /** Zones are looked up in the order of rows, which reads each part of their map once. */
  *build(shopOfRow: Uint32Array, { latitudes, longitudes }: Positions): Steps<OpeningTimes> {
    const weekOfRow = new Int32Array(shopOfRow.length).fill(UNKNOWN);
    const zoneOfRow = new Uint16Array(shopOfRow.length);
    const [weeks, weekOfShop] = [this.weeks.build(), this.weekOfShop.view()];
    const zones: string[] = [];
    const calendarOfRow = new Uint16Array(this.towns.size > 0 ? shopOfRow.length : 0);
    const calendars = new Map([[NO_HOLIDAYS, 0]]);
    const numberOfZone = new Map<string | null, number>([[null, UNKNOWN]]);
    const addZone = (name: string): number => {
      const known = zones.findIndex((other) => other.toLowerCase() === name.toLowerCase());
      const number = known >= 0 || !isTimeZone(name) ? known : zones.push(name) - 1;
      numberOfZone.set(name, number);
      return number;
    };
    yield* inBatches(shopOfRow.length, 128, (from, to) => {
      for (let row = from; row < to; row++) {
        const shop = shopOfRow[row] as number;
        const week = weekOfShop[shop] as number;
        if (weeks.starts[week] === weeks.starts[week + 1] && !this.datedRules[week]) continue;
        const located = {
          timeZone: this.givenZones.get(shop) ?? null,
          latitude: Number.isNaN(latitudes[row]) ? null : (latitudes[row] as number),
          longitude: longitudes[row] as number,
        };
        const name = zoneOf(located);
        const zone = numberOfZone.get(name) ?? addZone(name as string);
        if (zone === UNKNOWN) continue;
        weekOfRow[row] = week;
        zoneOfRow[row] = zone;
        const town = this.towns.get(shop);
        if (town === undefined) continue;
        const [, region, country] = townOf(town);
        const calendar = holidaysOf({ ...located, region, country });
        if (!calendars.has(calendar)) calendars.set(calendar, calendars.size);
        calendarOfRow[row] = calendars.get(calendar) as number;
      }
    });
    const dated = { rules: this.datedRules, calendars: [...calendars.keys()], calendarOfRow };
    return new OpeningTimes(weekOfRow, zoneOfRow, weeks, zones, dated);
  }
}
