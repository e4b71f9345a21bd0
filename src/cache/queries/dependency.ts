import type { WatchedTable } from '../freshness/watched-table.js';
import { anyChangeKey, collectionKey } from '../keys.js';
import type { Key } from '../tables/column-key.js';
import { covers, type TrackedCollection } from '../tables/tracking.js';

/** What a query reads of one table. */
export interface DependencyOptions<Argument> {
  /**
   * The collection whose changes can alter the results, or a function that names them for each argument.
   * With a grouped collection, the argument is the group. Without this, any change to the table counts.
   */
  collection?: string | ((argument: Argument) => readonly string[]);
  /** For a grouped collection, where the argument is not itself the group. */
  groupOf?(argument: Argument): Key;
}

/** Ties the results of a query to one table. */
export class Dependency<Argument> {
  constructor(
    private readonly query: string,
    readonly table: WatchedTable,
    private readonly options: DependencyOptions<Argument>,
  ) {
    if (typeof options.collection === 'string') this.collectionNamed(options.collection);
  }

  /** The logged keys that the result for this argument depends on. */
  keysFor(argument: Argument): string[] {
    const { name: table } = this.table;
    const { groupOf } = this.options;
    const keys = this.collectionsFor(argument)?.flatMap(({ name, groups }) => {
      // A purge, or a statement that changes many groups, logs the collection itself.
      const whole = collectionKey(table, name);
      if (!groups) return [whole];
      const given = groupOf ? groupOf(argument) : argument;
      return [whole, collectionKey(table, name, groups.key?.idOf(given) ?? String(given))];
    });
    return keys ?? [anyChangeKey(table)];
  }

  /** Whether a change to this column changes those keys. Null stands for all columns. */
  covers(argument: Argument, column: string | null): boolean {
    return this.collectionsFor(argument)?.some((each) => covers(this.table.tracked, each, column)) ?? true;
  }

  private collectionsFor(argument: Argument): TrackedCollection[] | undefined {
    const { collection } = this.options;
    const names = typeof collection === 'string' ? [collection] : collection?.(argument);
    if (names?.length === 0)
      throw new TypeError(`The query "${this.query}" must depend on at least one collection.`);
    return names?.map((name) => this.collectionNamed(name));
  }

  private collectionNamed(name: string): TrackedCollection {
    const found = this.table.tracked.collections.find((collection) => collection.name === name);
    if (!found) throw new TypeError(`The table "${this.table.name}" has no collection named "${name}".`);
    return found;
  }
}
