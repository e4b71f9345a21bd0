import { AsyncLocalStorage } from 'node:async_hooks';
import type { Floors } from '../freshness/floors.js';
import { Receipt } from './receipt.js';

/** Node follows promises only once a recording has been run, so a program without one pays nothing. */
const ambient = new AsyncLocalStorage<Recording>();

/** Collects one receipt from all that some code reads through a cache, however deep in its calls. */
export class Recording {
  private collected: Receipt | undefined;

  /** @internal */
  constructor(private readonly floors: Floors) {
    this.collected = new Receipt(floors.applied);
  }

  /** Undefined if a read failed, was degraded or went past the cache, if anything was written, or if nothing was read. */
  get receipt(): Receipt | undefined {
    return this.collected?.isEmpty ? undefined : this.collected;
  }

  run<T>(work: () => T): T {
    // One that surrounds this one would miss these reads.
    if (ambient.getStore() !== this) spoilRecording();
    return ambient.run(this, work);
  }

  /** Records the rest of the calling function, for a hook that is given no work to run. */
  enter(): void {
    ambient.enterWith(this);
  }

  /** Says that the result depends on something that the cache does not follow. */
  spoil(): void {
    this.collected = undefined;
  }

  /** @internal The receipt to which the running code's reads belong. It cannot hold those of another cache. */
  static current(floors: Floors): Receipt | undefined {
    const recording = ambient.getStore();
    if (recording?.floors !== floors) recording?.spoil();
    return recording?.collected;
  }
}

export function spoilRecording(): void {
  ambient.getStore()?.spoil();
}
