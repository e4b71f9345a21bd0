import { childrenOf, nodesIn, type Tree, type TreeNode } from './parse-tree.js';

/** One mention of a table or a view in a query. */
export interface Scan {
  readonly relation: string;
  readonly scope: Scope;
  /** The numbers of the columns that can affect the result. One below 1 stands for the whole row. */
  readonly columns: Set<number>;
  /** A row that fails one of these cannot affect the result. */
  readonly conditions: TreeNode[];
}

/** One query or subquery. */
export interface Scope {
  readonly query: TreeNode;
  readonly outer: Scope | undefined;
  /** The scans and the subqueries in its FROM, by their numbers. */
  readonly sources: Map<string, Scan | Scope>;
}

export const SELECT = '1';

/** The kinds of an item in FROM. */
const [RELATION, SUBQUERY, JOIN] = ['0', '1', '2'];

/** By the kind of a join: inner, left or right. An outer join keeps the rows of one side that fail its condition. */
const FILTERED_SIDES: Record<string, string[]> = { 0: ['larg', 'rarg'], 1: ['rarg'], 3: ['larg'] };

/** A policy as the query that it amounts to. Its own table is the first scan. */
export function policyAsQuery(relation: string, condition: Tree): TreeNode {
  return {
    $: 'QUERY',
    commandType: SELECT,
    rtable: [{ $: 'RANGETBLENTRY', rtekind: RELATION, relid: relation }],
    jointree: { $: 'FROMEXPR', fromlist: [{ $: 'RANGETBLREF', rtindex: '1' }], quals: condition },
  };
}

/** What a reference to a column refers to. */
export function sourceOf(column: TreeNode, scope: Scope): Scan | Scope | undefined {
  return scopeOf(column, scope)?.sources.get(column.varno as string);
}

/** Every scan in a tree, at any depth. */
export function scansIn(tree: Tree): Scan[] {
  const scans: Scan[] = [];
  const usedOutputs = new Set<TreeNode>();

  function visit(within: Tree | undefined, scope: Scope | undefined): void {
    for (const node of nodesIn(within)) {
      if (node.$ === 'QUERY') useOutputs(enter(node, scope), 0);
      else if (node.$ === 'VAR' && scope) useColumn(node, scope);
      else visit(childrenOf(node), scope);
    }
  }

  /** Visits all of a query but the columns that it merely passes on, of which `select *` has many that nothing uses. */
  function enter(query: TreeNode, outer: Scope | undefined): Scope {
    const scope: Scope = { query, outer, sources: new Map() };
    const { rtable, targetList, ...clauses } = query;
    nodesIn(rtable).forEach((item, index) => {
      const [subquery] = nodesIn(item.subquery);
      if (item.rtekind === RELATION) {
        const scan: Scan = { relation: item.relid as string, scope, columns: new Set(), conditions: [] };
        scope.sources.set(String(index + 1), scan);
        scans.push(scan);
      }
      if (item.rtekind === SUBQUERY && subquery) {
        const inner = enter(subquery, scope);
        scope.sources.set(String(index + 1), inner);
        if (query.setOperations) useOutputs(inner, 0);
      } else if (item.rtekind !== JOIN) visit(childrenOf(item), scope);
    });
    visit(childrenOf(clauses as TreeNode), scope);
    for (const output of nodesIn(targetList)) {
      if (nodesIn(output.expr)[0]?.$ !== 'VAR' || output.ressortgroupref !== '0')
        useOutputs(scope, Number(output.resno));
    }
    for (const from of nodesIn(query.jointree)) addConditions(from, scope);
    return scope;
  }

  /** Number 0 stands for all of them. */
  function useOutputs(scope: Scope, number: number): void {
    for (const output of pick(nodesIn(scope.query.targetList), number)) {
      if (usedOutputs.has(output)) continue;
      usedOutputs.add(output);
      visit(output.expr, scope);
    }
  }

  function useColumn(column: TreeNode, scope: Scope): void {
    const number = Number(column.varattno);
    const source = sourceOf(column, scope);
    const owner = scopeOf(column, scope);
    if (source && 'relation' in source) source.columns.add(number);
    else if (source) useOutputs(source, number);
    else {
      const merged = nodesIn(owner?.query.rtable)[Number(column.varno) - 1]?.joinaliasvars;
      if (Array.isArray(merged)) visit(pick(merged, number), owner);
    }
  }

  visit(tree, undefined);
  return scans;
}

function scopeOf(column: TreeNode, scope: Scope): Scope | undefined {
  let found: Scope | undefined = scope;
  for (let up = Number(column.varlevelsup); up > 0; up--) found = found?.outer;
  return found;
}

function pick<T>(items: T[], number: number): T[] {
  return number > 0 ? items.slice(number - 1, number) : items;
}

/** Gives each scan the WHERE and the ONs that filter it. Returns the scans in `from`. */
function addConditions(from: TreeNode, scope: Scope): Scan[] {
  if (from.$ === 'RANGETBLREF') {
    const source = scope.sources.get(from.rtindex as string);
    return source && 'relation' in source ? [source] : [];
  }
  const filtered = from.$ === 'FROMEXPR' ? ['fromlist'] : (FILTERED_SIDES[from.jointype as string] ?? []);
  return ['fromlist', 'larg', 'rarg'].flatMap((side) => {
    const scans = nodesIn(from[side]).flatMap((each) => addConditions(each, scope));
    if (filtered.includes(side)) for (const scan of scans) scan.conditions.push(...nodesIn(from.quals));
    return scans;
  });
}
