import type { GraphQLError } from 'graphql';
import type { MaybePromise } from '../../base/time.js';
import { PackedRow } from '../../cache/index.js';
import { LIMITS } from '../limits.js';
import type { Budget } from './budget.js';

/**
 * All operations write here in turn: each takes its bytes out before it waits for anything. The budget keeps
 * them within the limit, and the system gives the buffer memory only as far as it has been written.
 */
const buffer = Buffer.allocUnsafeSlow(LIMITS.answerBytes + 16);
const view = new DataView(buffer.buffer);

const [MINUS, POINT, ZERO] = [0x2d, 0x2e, 0x30];
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** Up to this length a loop is quicker than a call into Node. */
const SHORT_TEXT = 64;

/** An error on its way up to the nearest place that may be null. */
export class Failure {
  constructor(readonly locate: () => GraphQLError) {}
}

/** A byte string of JSON, or why there is none. */
export type Written = string | Failure;

/**
 * Bytes are moved eight at a time, as a float. No eight bytes of UTF-8 spell a NaN, the one float
 * whose bits may change on the way.
 */
const WORD = 8;

/** ASCII text that is written often. */
export class Label {
  readonly length: number;
  readonly words: number[] = [];

  constructor(text: string) {
    this.length = text.length;
    const padded = Buffer.from(text + ' '.repeat(WORD));
    for (let at = 0; at < text.length; at += WORD) this.words.push(padded.readDoubleLE(at));
  }
}

/** A field whose value is a column of a packed row. */
export interface ColumnField {
  readonly label: Label;
  readonly column: number;
}

const NULL = new Label('null');

/** A place in the text whose value has failed, or has yet to come. */
interface Gap {
  readonly at: number;
  readonly value: Failure | Promise<Written>;
}

/** The JSON of one operation, as it is written. */
export class Output {
  length = 0;
  readonly gaps: Gap[] = [];
  /** Set once the budget has refused a value. What is written from then on is never used. */
  isStopped = false;

  constructor(private readonly budget: Budget) {}

  /** Whether the last value to leave a gap has failed already. */
  get hasFailed(): boolean {
    return this.gaps.length > 0 && this.gaps.at(-1)?.value instanceof Failure;
  }

  /** All that is written must be counted, which keeps it within the buffer. */
  spend(bytes: number, values: number = 1): boolean {
    if (this.budget.spend(bytes, values)) return true;
    this.isStopped = true;
    return false;
  }

  byte(byte: number): void {
    buffer[this.length++] = byte;
  }

  label(label: Label): void {
    this.length = put(label, this.length);
  }

  /** Writes fields whose labels have been counted. Their values are JSON already. */
  columns(row: PackedRow, fields: readonly ColumnField[]): void {
    const from = PackedRow.blockOf(row).view;
    let at = this.length;
    let bytes = 0;
    for (let index = 0; index < fields.length; index++) {
      const { label, column } = fields[index] as ColumnField;
      const start = PackedRow.offsetOf(row, column);
      const length = PackedRow.offsetOf(row, column + 1) - start;
      bytes += length || NULL.length;
      if (at + label.length + length > LIMITS.answerBytes) break;
      at = put(label, at);
      for (let done = 0; done < length; done += WORD)
        view.setFloat64(at + done, from.getFloat64(start + done, true), true);
      at = length === 0 ? put(NULL, at) : at + length;
    }
    if (this.spend(bytes, fields.length)) this.length = at;
  }

  /** Counts and writes any value. */
  json(value: unknown): void {
    if (typeof value === 'number' && this.shortDecimal(value)) return;
    if (value === null || Number.isFinite(value) || typeof value === 'boolean') this.ascii(`${value}`);
    else if (typeof value !== 'string' || !this.plainString(value)) {
      const json = JSON.stringify(value);
      if (this.spend(Buffer.byteLength(json))) this.length += buffer.write(json, this.length);
    }
  }

  leaveGap(value: Gap['value']): void {
    this.gaps.push({ at: this.length, value });
  }

  /** Takes out all from this length and this gap on. It gives the first failure, once every gap has its value. */
  take(start: number = 0, firstGap: number = 0): MaybePromise<Written> {
    const textOf = (from: number, to: number): string =>
      this.isStopped ? '' : buffer.toString('latin1', from, to);
    const end = this.length;
    this.length = start;
    if (this.gaps.length === firstGap) return textOf(start, end);

    const parts: MaybePromise<Written>[] = [];
    let from = start;
    for (const { at, value } of this.gaps.splice(firstGap)) {
      parts.push(textOf(from, at), value);
      from = at;
    }
    parts.push(textOf(from, end));
    return join(parts, 0, '');
  }

  private ascii(text: string): void {
    if (!this.spend(text.length)) return;
    const at = this.length;
    for (let index = 0; index < text.length; index++) buffer[at + index] = text.charCodeAt(index);
    this.length = at + text.length;
  }

  /**
   * False, with nothing written, unless the number has at most eight digits before its point and seven after.
   * Those digits are then what JavaScript would print, and V8 takes ten times as long to find them.
   */
  private shortDecimal(value: number): boolean {
    const size = Math.abs(value);
    const units = Math.round(size * 1e7);
    if (!(size < 1e8 && units / 1e7 === size && (units >= 10 || units === 0))) return false;
    const whole = Math.floor(size) | 0;
    let fraction = (units - whole * 1e7) | 0;
    let decimals = fraction === 0 ? 0 : 7;
    for (; decimals > 0 && fraction % 10 === 0; decimals--) fraction = (fraction / 10) | 0;
    let digits = 1;
    for (let power = 10; power <= whole; power *= 10) digits++;

    const point = this.length + (value < 0 ? 1 : 0) + digits;
    const end = decimals === 0 ? point : point + 1 + decimals;
    if (!this.spend(end - this.length)) return true;
    buffer[this.length] = MINUS;
    buffer[point] = POINT;
    putDigits(whole, point - digits, point);
    putDigits(fraction, point + 1, end);
    this.length = end;
    return true;
  }

  /** False, with nothing written, unless the text is short and needs no escape or encoding. */
  private plainString(text: string): boolean {
    if (text.length > SHORT_TEXT) return false;
    const start = this.length + 1;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code < 0x20 || code > 0x7e || code === QUOTE || code === BACKSLASH) return false;
      buffer[start + index] = code;
    }
    buffer[start - 1] = buffer[start + text.length] = QUOTE;
    if (this.spend(text.length + 2)) this.length = start + text.length + 1;
    return true;
  }
}

function putDigits(number: number, from: number, to: number): void {
  for (let at = to - 1, rest = number; at >= from; at--, rest = (rest / 10) | 0)
    buffer[at] = ZERO + (rest % 10);
}

/** Gives where it ends. */
function put({ words, length }: Label, at: number): number {
  for (let index = 0; index < words.length; index++)
    view.setFloat64(at + WORD * index, words[index] as number, true);
  return at + length;
}

function join(parts: MaybePromise<Written>[], from: number, sofar: Written): MaybePromise<Written> {
  let joined = sofar;
  for (let index = from; index < parts.length; index++) {
    const part = parts[index] as MaybePromise<Written>;
    if (part instanceof Promise) return part.then((value) => join(parts, index + 1, append(joined, value)));
    joined = append(joined, part);
  }
  return joined;
}

function append(first: Written, second: Written): Written {
  if (first instanceof Failure) return first;
  return second instanceof Failure ? second : first + second;
}
