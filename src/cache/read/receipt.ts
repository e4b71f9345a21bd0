import type { Floors, OneOf } from '../freshness/floors.js';
import { anyChangeKey } from '../keys.js';
import type { Entry } from './entry.js';
import type { AnySource } from './source.js';

/**
 * Lets a caller keep something it derived from cached reads, such as a whole response, under
 * the rule that entries obey: its stamp must reach the floor of every key that it depends on.
 */
export class Receipt {
  /** @internal */
  readonly keys: string[] = [];
  private choices: OneOf[] | undefined;
  private readonly tables: string[] = [];
  /** The first soft expiry among its entries. From then on reads must reach them, to refresh them. */
  private goodUntil = Number.POSITIVE_INFINITY;

  /** @internal Stamped before the first read, so that a change during the request invalidates it. */
  constructor(private stamp: number) {}

  /** Roughly the memory that keeping it takes. */
  get bytes(): number {
    return 300 + (this.keys.length + (this.choices?.flat(2).length ?? 0)) * 100;
  }

  /** @internal */
  get isEmpty(): boolean {
    return this.tables.length === 0;
  }

  /** @internal */
  add({ table, otherTables }: AnySource, { key, dependsOn, refreshAt }: Entry): void {
    if (dependsOn) for (const each of dependsOn) this.addDependency(each);
    else this.keys.push(key);
    this.addTable(table.name);
    if (otherTables) for (const other of otherTables) this.addTable(other.name);
    if (refreshAt < this.goodUntil) this.goodUntil = refreshAt;
  }

  /** @internal */
  addWholeTable(table: string): void {
    this.keys.push(anyChangeKey(table));
    this.addTable(table);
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

  private addDependency(dependency: string | OneOf): void {
    if (typeof dependency === 'string') this.keys.push(dependency);
    else if (!this.choices?.push(dependency)) this.choices = [dependency];
  }

  private addTable(table: string): void {
    if (!this.tables.includes(table)) this.tables.push(table);
  }

  private changedAfter(stamp: number, floors: Floors): boolean {
    return (
      this.tables.some((table) => floors.ofTable(table) > stamp) ||
      this.keys.some((key) => floors.ofKey(key) > stamp) ||
      (this.choices?.some((lists) => floors.ofOneOf(lists) > stamp) ?? false)
    );
  }
}
