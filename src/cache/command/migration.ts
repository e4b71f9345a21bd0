import { fingerprintOf } from '../sql/conventions.js';
import { changeLogSql } from '../sql/log-sql.js';
import { REMOVE_LOG, removeTriggersSql } from '../sql/remove-sql.js';
import { trackedTriggerSql } from '../sql/trigger-sql.js';
import type { TrackedTable } from '../tables/tracking.js';

const BREAKPOINT = '\n--> statement-breakpoint\n';
const HEADING = '-- breakwater-cache: ';

/** Heads each part of a migration, so that the next one can tell what is installed without asking a database. */
interface Heading {
  /** Absent for the change log. */
  table?: Pick<TrackedTable, 'relation' | 'name'>;
  /** Null if the part removes it. */
  fingerprint: string | null;
  /** Set if it also dropped the triggers of the table's other declarations. */
  replaces?: true;
}

interface Part {
  table?: Heading['table'];
  statements: readonly string[];
  /** To be run instead, where the triggers of other declarations are to go. */
  replacing?: readonly string[];
}

/**
 * The SQL that leads from what the `earlier` migrations install to the triggers of `tables`, or
 * without `tables` to nothing at all. It is empty if there is nothing to do.
 */
export function migrationSql(
  earlier: string[],
  tables: TrackedTable[] | undefined,
  replace: boolean = false,
): string {
  const installed = installedBy(earlier);
  if (!tables) return installed.size > 0 ? print({ statements: [REMOVE_LOG] }, null) : '';

  const wanted: Part[] = [
    { statements: changeLogSql },
    ...tables.map((each) => ({
      table: { relation: each.relation, name: each.name },
      statements: trackedTriggerSql(each),
      replacing: replace ? trackedTriggerSql(each, true) : undefined,
    })),
  ];
  const removals = [...installed.values()].flatMap(({ table }) =>
    table && !wanted.some((part) => idOf(part) === idOf({ table }))
      ? [print({ table, statements: [removeTriggersSql(table)] }, null)]
      : [],
  );
  const additions = wanted.flatMap((part) => {
    const fingerprint = fingerprintOf(part.statements);
    const last = installed.get(idOf(part));
    return last?.fingerprint === fingerprint && (last.replaces || !part.replacing)
      ? []
      : [print(part, fingerprint)];
  });
  return [...removals, ...additions].join(BREAKPOINT);
}

function installedBy(migrations: string[]): Map<string, Heading> {
  const installed = new Map<string, Heading>();
  for (const line of migrations.flatMap((text) => text.split('\n'))) {
    if (!line.startsWith(HEADING)) continue;
    const heading: Heading = JSON.parse(line.slice(HEADING.length));
    if (heading.fingerprint) installed.set(idOf(heading), heading);
    else if (heading.table) installed.delete(idOf(heading));
    else installed.clear();
  }
  return installed;
}

function idOf({ table }: Pick<Heading, 'table'>): string {
  return table ? `${table.name} ${table.relation}` : '';
}

function print({ table, replacing, statements }: Part, fingerprint: string | null): string {
  const heading: Heading = { table, fingerprint, replaces: replacing && true };
  return `${HEADING}${JSON.stringify(heading)}\n${(replacing ?? statements).map((statement) => `${statement};`).join(BREAKPOINT)}`;
}
