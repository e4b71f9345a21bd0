import { fingerprintOf } from '../sql/conventions.js';
import type { DescribedTable, Description } from '../sql/reads-sql.js';
import { parseTree, someNode, type Tree, type TreeNode } from './parse-tree.js';
import { type Pin, Pins } from './pins.js';
import { policyAsQuery, type Scan, SELECT, scansIn } from './scans.js';

export interface ReadColumn {
  /** Null for the whole row. */
  readonly name: string | null;
  /** For a generated column. */
  readonly madeFrom: readonly string[] | null;
}

/** What a statement reads in one place where it names a table. */
export interface TableRead {
  readonly table: DescribedTable;
  readonly columns: readonly ReadColumn[];
  /** By the name of the column. */
  readonly pins: ReadonlyMap<string, Pin>;
}

/** What the result of a statement depends on, also through views, functions and policies. */
export interface StatementReads {
  readonly tables: readonly TableRead[];
  readonly writes: boolean;
  readonly locks: boolean;
  readonly readsClock: boolean;
  /** A function whose reads Postgres does not record. */
  readonly opaqueFunction: string | undefined;
  /** A function that may give another result each time, and may write. */
  readonly volatileFunction: string | undefined;
  /** A function that reads the catalog or the state of the server. */
  readonly systemFunction: string | undefined;
  /** Differs once the same text means something else. */
  readonly fingerprint: string;
}

const CLOCK_FUNCTION = /^(now|(transaction|statement|clock)_timestamp|timeofday)\(|^age\([^,]*$/;
/** The first nine kinds of SQL value function are CURRENT_DATE and its like. */
const CLOCK_VALUE = /^[0-8]$/;
const SYSTEM_FUNCTION =
  /^(pg_(?!typeof|column_size|size_)|has_|txid_|mxid_|inet_(client|server)|(to_)?reg(?!exp|r_)|format_type)|_(to_xml|description$)/;

export function readsIn(description: Description): StatementReads {
  const { tables, functions } = description;
  const tree = parseTree(description.tree);
  const innerTrees = description.innerTrees.map(parseTree);
  const policies = tables.flatMap(({ id, policies }) =>
    policies.map(({ tree, isPermissive }) => {
      const query = policyAsQuery(id, parseTree(tree));
      const [scan, ...others] = scansIn(query) as [Scan, ...Scan[]];
      return { query, scan, others, isPermissive };
    }),
  );
  const policiesOn = ({ relation }: Scan): typeof policies =>
    policies.filter(({ scan }) => scan.relation === relation);

  const own = scansIn(tree);
  // A view or a function may read as its owner, and a function's parameters are not the statement's.
  const pins = new Pins(description, (scan) => (own.includes(scan) ? policiesOn(scan) : []));
  const scans = [...own, ...innerTrees.flatMap(scansIn), ...policies.flatMap(({ others }) => others)];
  const readOf = (scan: Scan): TableRead[] => {
    const table = tables.find(({ id }) => id === scan.relation) as DescribedTable;
    if (table.isView) return [];
    const numbers = new Set(
      [scan, ...policiesOn(scan).map((policy) => policy.scan)].flatMap(({ columns }) => [...columns]),
    );
    const pinned = Object.entries(table.columns).flatMap(([number, { name }]) => {
      const pin = pins.of(scan, number);
      return pin && (own.includes(scan) || pin.origins.every((origin) => 'setting' in origin))
        ? [[name, pin] as const]
        : [];
    });
    const columns = [...numbers].map((number) => table.columns[number] ?? { name: null, madeFrom: null });
    return [{ table, columns, pins: new Map(pinned) }];
  };

  const all: Tree = [tree, innerTrees, policies.map(({ query }) => query)];
  const has = (kind: string, test: (node: TreeNode) => boolean = () => true): boolean =>
    someNode(all, (node) => node.$ === kind && test(node));
  const builtIn = functions.filter(({ isBuiltIn }) => isBuiltIn);
  return {
    tables: scans.flatMap(readOf),
    writes: has('QUERY', ({ commandType }) => commandType !== SELECT),
    locks: has('ROWMARKCLAUSE'),
    readsClock:
      description.castsClockWord ||
      builtIn.some(({ signature }) => CLOCK_FUNCTION.test(signature)) ||
      has('SQLVALUEFUNCTION', ({ op }) => CLOCK_VALUE.test(op as string)),
    opaqueFunction: functions.find(({ isOpaque }) => isOpaque)?.signature,
    volatileFunction: has('TABLESAMPLECLAUSE')
      ? 'tablesample'
      : functions.find(({ volatility }) => volatility === 'v')?.signature,
    systemFunction: builtIn.find(({ name, volatility }) => volatility !== 'i' && SYSTEM_FUNCTION.test(name))
      ?.signature,
    fingerprint: fingerprintOf([description.versions, tables.map(({ id, policies }) => [id, policies])]),
  };
}
