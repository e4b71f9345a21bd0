import type { GraphQLError } from 'graphql';
import type { MaybePromise } from '../../base/time.js';
import { PackedRow } from '../../cache/index.js';
import { LIMITS } from '../limits.js';
import type { Budget } from './budget.js';

/**
 * All operations write here in turn: each takes its bytes out before it waits for anything. The budget keeps
 * them within the limit, and the system gives the buffer memory only as far as it has been written.
 */
const buffer = Buffer.allocUnsafeSlow(LIMITS.answerBytes + 8);
const view = new DataView(buffer.buffer);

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

/** ASCII text that is written often, in words of four bytes. */
export class Label {
  readonly length: number;
  readonly words: number[] = [];

  constructor(text: string) {
    this.length = text.length;
    const padded = Buffer.from(`${text}   `);
    for (let at = 0; at < text.length; at += 4) this.words.push(padded.readInt32LE(at));
  }
}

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

  /** Counts one value. Nothing may be written that has not been counted. */
  spend(bytes: number): boolean {
    if (this.budget.spend(bytes)) return true;
    this.isStopped = true;
    return false;
  }

  byte(byte: number): void {
    buffer[this.length++] = byte;
  }

  label({ words, length }: Label): void {
    const at = this.length;
    for (let index = 0; index < words.length; index++)
      view.setInt32(at + 4 * index, words[index] as number, true);
    this.length = at + length;
  }

  /** Counts and writes a column of a cached row, which is JSON already. */
  column(row: PackedRow, column: number): void {
    this.ascii(PackedRow.jsonOf(row, column));
  }

  /** Counts and writes any value. */
  json(value: unknown): void {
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
