import { isTimeZone, minuteOfWeek } from '../../catalog/hours/clock.js';
import { parseHours } from '../../catalog/hours/parse.js';
import { STATUSES } from '../../catalog/hours/status.js';
import { OPEN, stateAt } from '../../catalog/hours/weekly-hours.js';
import { zoneOf } from '../../catalog/opening.js';
import type { ShopPage } from '../index/shop-reader.js';
import { inBatches, type Steps } from '../steps.js';
import { type Lists, ListsBuilder, NumbersBuilder } from './lists.js';
import { type LeafTest, leavesFor, type Mask, maskOf, rowByRow } from './masks.js';
import { Numbering } from './numbering.js';
import type { Positions } from './positions.js';

const UNKNOWN = -1;

/** Each shop's usual week and its zone. */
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
    const minutes: number[] = [];
    const test = rowByRow((row) => {
      const [week, zone] = [weekOfRow[row] as number, zoneOfRow[row] as number];
      minutes[zone] ??= minuteOfWeek(this.zones[zone] as string, time) as number;
      return stateAt(minutes[zone], items, starts[week], starts[week + 1]) === OPEN;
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
  /** One for each text. It is empty if the text was not understood. */
  private readonly weeks = new ListsBuilder();
  private readonly weekOfShop = new NumbersBuilder();
  private readonly givenZones = new Map<number, string>();

  add(page: ShopPage, at: number): void {
    const openHours = STATUSES[page.status[at] as number] === 'OPERATING' ? (page.openHours[at] ?? '') : '';
    const timeZone = page.timeZone[at] as string | null;
    if (timeZone !== null) this.givenZones.set(this.weekOfShop.length, timeZone);
    const { count } = this.texts;
    this.weekOfShop.add(this.texts.numberOf(openHours));
    if (this.texts.count === count) return;
    for (const stretch of parseHours(openHours)?.stretches ?? []) this.weeks.add(stretch);
    this.weeks.endList();
  }

  /** Zones are looked up in the order of rows, which reads each part of their map once. */
  *build(shopOfRow: Uint32Array, { latitudes, longitudes }: Positions): Steps<OpeningTimes> {
    const weekOfRow = new Int32Array(shopOfRow.length).fill(UNKNOWN);
    const zoneOfRow = new Uint16Array(shopOfRow.length);
    const [weeks, weekOfShop] = [this.weeks.build(), this.weekOfShop.view()];
    const zones: string[] = [];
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
        if (weeks.starts[week] === weeks.starts[week + 1]) continue;
        const name = zoneOf({
          timeZone: this.givenZones.get(shop) ?? null,
          latitude: Number.isNaN(latitudes[row]) ? null : (latitudes[row] as number),
          longitude: longitudes[row] as number,
        });
        const zone = numberOfZone.get(name) ?? addZone(name as string);
        if (zone === UNKNOWN) continue;
        weekOfRow[row] = week;
        zoneOfRow[row] = zone;
      }
    });
    return new OpeningTimes(weekOfRow, zoneOfRow, weeks, zones);
  }
}
