import type { Floors } from '../freshness/floors.js';
import { anyChangeKey } from '../keys.js';
import type { Entry } from './entry.js';
import type { AnySource } from './source.js';

/**
 * Lets a caller keep something it derived from cached reads, such as a whole response, under
 * the rule that entries obey: its stamp must reach the floor of every key that it depends on.
 */
export class Receipt {
  /** @internal */
  keyCount = 0;
  /** The keys it read itself, and the receipts of the parts that it reused. */
  private readonly items: (string | Receipt)[] = [];
  private readonly tables: string[] = [];
  /** The first soft expiry among its entries. From then on reads must reach them, to refresh them. */
  private goodUntil = Number.POSITIVE_INFINITY;

  /** @internal Stamped before the first read, so that a change during the request invalidates it. */
  constructor(private stamp: number) {}

  /** Roughly the memory that keeping it takes. */
  get bytes(): number {
    return 300 + this.keyCount * 100;
  }

  /** @internal */
  blank(): Receipt {
    return new Receipt(this.stamp);
  }

  /** @internal */
  add({ table, otherTables }: AnySource, { key, dependsOn, refreshAt }: Entry): void {
    if (dependsOn) this.items.push(...dependsOn);
    else this.items.push(key);
    this.keyCount += dependsOn?.length || 1;
    this.addTable(table.name);
    if (otherTables) for (const other of otherTables) this.addTable(other.name);
    if (refreshAt < this.goodUntil) this.goodUntil = refreshAt;
  }

  /** @internal */
  addWholeTable(table: string): void {
    this.items.push(anyChangeKey(table));
    this.keyCount++;
    this.addTable(table);
  }

  /** @internal */
  include(part: Receipt): void {
    if (part.keyCount > 0) this.items.push(part);
    this.keyCount += part.keyCount;
    if (part.goodUntil < this.goodUntil) this.goodUntil = part.goodUntil;
  }

  /** @internal For a caller that holds the lease. */
  isCurrent(floors: Floors, now: number): boolean {
    if (this.goodUntil <= now) return false;
    if (this.stamp === floors.applied) return true;
    if (this.changedAfter(this.stamp, floors)) return false;
    // Nothing it depends on has changed, so it is as good as one made now.
    this.stamp = floors.applied;
    return true;
  }

  /** @internal */
  keys(into: string[] = []): string[] {
    for (const item of this.items) {
      if (typeof item === 'string') into.push(item);
      else item.keys(into);
    }
    return into;
  }

  private addTable(table: string): void {
    if (!this.tables.includes(table)) this.tables.push(table);
  }

  private changedAfter(stamp: number, floors: Floors): boolean {
    return (
      this.tables.some((table) => floors.ofTable(table) > stamp) ||
      this.items.some((item) =>
        typeof item === 'string' ? floors.ofKey(item) > stamp : item.changedAfter(stamp, floors),
      )
    );
  }
}
