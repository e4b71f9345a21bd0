import { type BreakwaterError, overLimit, overloaded } from '../../base/errors.js';
import { scheduler } from '../../base/scheduler.js';
import type { MaybePromise } from '../../base/time.js';
import { LIMITS } from '../limits.js';

/** A request's part of the memory that the node allows all requests together. */
export interface Memory {
  /** False if there is no room, unless it is `forced`. */
  take(bytes: number, forced?: boolean): boolean;
  give(bytes: number): void;
}

export const NO_MEMORY = 'The node holds too many large requests and answers.';

const BYTES_PER_AWAITED_ROW = 1000;
/** For the scheduler: writing this much takes about as long as writing one more value. */
const BYTES_PER_WORK = 200;

/** What one HTTP request may use, over all its operations. Past any limit, it is stopped. */
export class Budget {
  /** Why nothing more may be resolved or written. */
  stopped: BreakwaterError | undefined;
  private cost = 0;
  private bytes = 0;
  private values = 0;
  private errors = 0;
  /** The bytes that `memory` has allowed for the answer. */
  private granted = 0;
  private writes = false;

  constructor(
    private readonly queue: string,
    private readonly memory: Memory,
  ) {}

  /** What the answer has taken so far, in the scheduler's units. */
  get work(): number {
    return this.values + this.bytes / BYTES_PER_WORK;
  }

  /** Runs `job` when it is this caller's turn. */
  schedule<T>(work: number, job: () => MaybePromise<T>): MaybePromise<T> {
    return scheduler.run(this.queue, work, job);
  }

  /** Takes memory for as long as `job` runs. Throws if there is none. */
  holding<T>(bytes: number, job: () => MaybePromise<T>): MaybePromise<T> {
    if (!this.memory.take(bytes, this.writes)) throw overloaded(NO_MEMORY);
    let result: MaybePromise<T> | undefined;
    try {
      result = job();
      return result instanceof Promise ? result.finally(() => this.memory.give(bytes)) : result;
    } finally {
      if (!(result instanceof Promise)) this.memory.give(bytes);
    }
  }

  /** Counts rows that one field is waiting for, which cost cannot foresee. A retry will find them cached. */
  awaitRows(count: number): void {
    if (!this.memory.take(count * BYTES_PER_AWAITED_ROW, this.writes)) this.stopped ??= overloaded(NO_MEMORY);
  }

  /** OVERLOADED says that nothing was written, so from now on a lack of memory does not stop the request. */
  beginWrite(): void {
    this.writes = true;
  }

  /** Charges an operation before it runs. Throws if it does not fit. */
  chargeCost(cost: number): void {
    this.cost += cost;
    if (this.cost > LIMITS.cost)
      throw overLimit('cost', `The request costs ${this.cost}, and the cost limit is ${LIMITS.cost}.`);
  }

  /** Counts values of the answer. False once the request is stopped. */
  spend(bytes: number, values: number = 1): boolean {
    this.bytes += bytes;
    this.values += values;
    if (this.values > LIMITS.values)
      this.stopped ??= overLimit('values', `The answer holds more than ${LIMITS.values} values.`);
    if (this.bytes > this.granted) this.stopped ??= this.grow();
    return this.stopped === undefined;
  }

  /** Counts one error of a field. False once the request is stopped. */
  spendError(bytes: number): boolean {
    if (++this.errors > LIMITS.errors)
      this.stopped ??= overLimit('errors', `The request has more than ${LIMITS.errors} errors.`);
    return this.spend(bytes);
  }

  private grow(): BreakwaterError | undefined {
    if (this.bytes > LIMITS.answerBytes)
      return overLimit('answer', `The answer is larger than ${LIMITS.answerBytes} bytes.`);
    const wanted = Math.min(Math.ceil(this.bytes * 1.25) + 4096, LIMITS.answerBytes);
    if (!this.memory.take(wanted - this.granted, this.writes)) return overloaded(NO_MEMORY);
    this.granted = wanted;
    return undefined;
  }
}
