import { minuteOfWeek } from '../hours/clock.js';
import { OPEN, stateAt } from '../hours/weekly-hours.js';
import type { LocalHours } from '../opening.js';
import type { RowTest } from './matcher.js';

export interface PackedOpeningTimes {
  zones: string[];
  /** Both are the bytes of their arrays, in base64. */
  records: string;
  starts: string;
}

/** The hours of one leaf's shops, parsed. Shops with the same hours and zone share one record. */
export class OpeningTimes {
  private readonly zones: string[];
  /** Each is its zone's place in `zones`, the number of its stretches, and those. */
  private readonly records: Uint16Array;
  /** Where each row's record begins, or 0 if its hours are unknown. */
  private readonly starts: Uint32Array;

  static pack(ofEachRow: (LocalHours | undefined)[]): PackedOpeningTimes {
    const [zones, records, startOf] = [[] as string[], [0], new Map<string, number>()];
    const starts = ofEachRow.map((local) => {
      if (!local) return 0;
      const { stretches } = local.hours;
      if (!zones.includes(local.zone)) zones.push(local.zone);
      const record = [zones.indexOf(local.zone), stretches.length, ...stretches];
      const key = String.fromCharCode(...record);
      if (!startOf.has(key)) startOf.set(key, records.push(...record) - record.length);
      return startOf.get(key) as number;
    });
    const base64 = ({ buffer }: Uint16Array | Uint32Array): string => Buffer.from(buffer).toString('base64');
    return { zones, records: base64(new Uint16Array(records)), starts: base64(new Uint32Array(starts)) };
  }

  constructor({ zones, records, starts }: PackedOpeningTimes) {
    // Copied, since a small Buffer is a slice of a shared one.
    const bytesOf = (base64: string): ArrayBuffer => new Uint8Array(Buffer.from(base64, 'base64')).buffer;
    this.zones = zones;
    this.records = new Uint16Array(bytesOf(records));
    this.starts = new Uint32Array(bytesOf(starts));
  }

  get bytes(): number {
    return 600 + 50 * this.zones.length + this.records.byteLength + this.starts.byteLength;
  }

  /** Whether a row is known to be open at `time`, in milliseconds since 1970. */
  openAt(time: number): RowTest {
    const { records, starts } = this;
    const minutes = this.zones.map((zone) => minuteOfWeek(zone, time));
    return (row) => {
      const start = starts[row] as number;
      const minute = start === 0 ? undefined : minutes[records[start] as number];
      if (minute === undefined) return false;
      return stateAt(minute, records, start + 2, start + 2 + (records[start + 1] as number)) === OPEN;
    };
  }
}
