import type { CacheMap } from 'dataloader';
import type { Floors } from '../freshness/floors.js';
import type { Lease } from '../freshness/lease.js';

/** What a DataLoader remembers. It forgets once anything may have changed, so a loader that is kept stays fresh. */
export class LoaderCache<V> implements CacheMap<string, V> {
  private readonly values = new Map<string, V>();
  private stamp: number;

  constructor(
    private readonly floors: Floors,
    private readonly lease: Lease,
  ) {
    this.stamp = floors.applied;
  }

  get(key: string): V | undefined {
    if (this.stamp !== this.floors.applied || (this.values.has(key) && !this.lease.isHeld)) this.clear();
    return this.values.get(key);
  }

  set(key: string, value: V): void {
    this.values.set(key, value);
  }

  delete(key: string): void {
    this.values.delete(key);
  }

  clear(): void {
    this.values.clear();
    this.stamp = this.floors.applied;
  }
}
