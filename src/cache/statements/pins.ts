import type { Description } from '../sql/reads-sql.js';
import { nodesIn, type Tree, type TreeNode, textOfConstant } from './parse-tree.js';
import { type Scan, type Scope, sourceOf } from './scans.js';

/** Where a value comes from. The parameters are numbered from 0. */
export type Origin = { parameter: number; isArray: boolean } | { setting: string };

/** Says that only the rows of a scan in which a column has one of some values can affect the result. */
export interface Pin {
  /** The kind of equality, as `KeyType` names it. */
  readonly comparedAs: string;
  readonly origins: readonly Origin[];
}

/** The functions behind `=` under which equal values print alike. None of them is true of a null. */
const EQUALITY = /^(?:(int)[248]{1,2}|(text|bool)|(uuid|enum|date)_)eq$/;
const EXTERNAL_PARAMETER = '0';
const SCALAR_SUBQUERY = '4';

/** Finds pins in conditions. Whatever it does not know gives none, which is always safe. */
export class Pins {
  /** The columns that the current search has been to. Joins can lead in a circle. */
  private tried = new Map<Scan, Map<string, Pin | undefined>>();

  /** `policiesOf` gives the scans of a table's policies, if they filter this scan. */
  constructor(
    private readonly description: Description,
    private readonly policiesOf: (scan: Scan) => { scan: Scan; isPermissive: boolean }[],
  ) {}

  of(scan: Scan, column: string): Pin | undefined {
    this.tried = new Map();
    return this.ofColumn(scan, column);
  }

  private ofColumn(scan: Scan, column: string): Pin | undefined {
    const tried = this.tried.get(scan) ?? new Map<string, Pin | undefined>();
    this.tried.set(scan, tried);
    if (tried.has(column)) return tried.get(column);
    tried.set(column, undefined);
    const pin =
      first(scan.conditions, (each) => this.inCondition(each, scan, column)) ?? this.inPolicies(scan, column);
    tried.set(column, pin);
    return pin;
  }

  /** A row must pass every restrictive policy, and one of the permissive ones. */
  private inPolicies(scan: Scan, column: string): Pin | undefined {
    const pinsOf = (isPermissive: boolean): (Pin | undefined)[] =>
      this.policiesOf(scan)
        .filter((policy) => policy.isPermissive === isPermissive)
        .map((policy) => this.ofColumn(policy.scan, column));
    return pinsOf(false).find(Boolean) ?? union(pinsOf(true));
  }

  private inCondition(condition: TreeNode, scan: Scan, column: string): Pin | undefined {
    const args = nodesIn(condition.args);
    const inPart = (part: TreeNode): Pin | undefined => this.inCondition(part, scan, column);
    if (condition.boolop === 'and') return first(args, inPart);
    if (condition.boolop === 'or') return union(args.map(inPart));

    const comparedAs = this.equalityOf(condition);
    const [left, right] = args.map(bare);
    if (!comparedAs || !left || !right) return undefined;
    const isColumn = (node: TreeNode): boolean =>
      node.$ === 'VAR' && node.varattno === column && sourceOf(node, scan.scope) === scan;
    const to = (value: TreeNode | undefined): Pin | undefined => this.toValue(value, scan.scope, comparedAs);
    if (condition.$ === 'OPEXPR') return isColumn(left) ? to(right) : isColumn(right) ? to(left) : undefined;
    if (condition.useOr !== 'true' || !isColumn(left)) return undefined;
    if (right.$ === 'ARRAYEXPR') return union(nodesIn(right.elements).map((each) => to(bare(each))));
    return isParameter(right) ? { comparedAs, origins: [originOf(right, true)] } : undefined;
  }

  private equalityOf({ $, opfuncid, inputcollid }: TreeNode): string | undefined {
    if ($ !== 'OPEXPR' && $ !== 'SCALARARRAYOPEXPR') return undefined;
    if (this.description.looseCollations.includes(inputcollid as string)) return undefined;
    return EQUALITY.exec(this.builtIn(opfuncid))?.slice(1).find(Boolean);
  }

  private toValue(value: TreeNode | undefined, scope: Scope, comparedAs: string): Pin | undefined {
    if (!value) return undefined;
    if (isParameter(value)) return { comparedAs, origins: [originOf(value, false)] };
    if (value.$ === 'VAR') {
      const source = sourceOf(value, scope);
      if (source && 'relation' in source) {
        const pin = this.ofColumn(source, value.varattno as string);
        return pin?.comparedAs === comparedAs ? pin : undefined;
      }
      return source && this.toValue(outputOf(source.query, Number(value.varattno)), source, comparedAs);
    }
    // Policies often put a setting in a subquery, so that it is read once.
    const [subquery] = nodesIn(value.subselect);
    const inner = subquery && value.subLinkType === SCALAR_SUBQUERY ? outputOf(subquery, 1) : value;
    const setting = this.settingIn(inner?.$ === 'COERCEVIAIO' ? bare(nodesIn(inner.arg)[0]) : inner);
    return setting === undefined ? undefined : { comparedAs, origins: [{ setting }] };
  }

  /** The name in `current_setting(name)`, also inside `nullif`. */
  private settingIn(node: TreeNode | undefined): string | undefined {
    const [argument] = nodesIn(node?.args);
    if (node?.$ === 'NULLIFEXPR') return this.settingIn(bare(argument));
    return this.builtIn(node?.funcid) === 'current_setting'
      ? textOfConstant(argument)?.toLowerCase()
      : undefined;
  }

  private builtIn(id: Tree | undefined): string {
    return this.description.functions.find((each) => each.id === id && each.isBuiltIn)?.name ?? '';
  }
}

/** Without the casts that change no value, such as from varchar to text. */
function bare(node: TreeNode | undefined): TreeNode | undefined {
  return node?.$ === 'RELABELTYPE' ? bare(nodesIn(node.arg)[0]) : node;
}

/** The outputs of a union name only its first part. */
function outputOf(query: TreeNode, number: number): TreeNode | undefined {
  return query.setOperations ? undefined : bare(nodesIn(nodesIn(query.targetList)[number - 1]?.expr)[0]);
}

function isParameter(node: TreeNode): boolean {
  return node.$ === 'PARAM' && node.paramkind === EXTERNAL_PARAMETER;
}

function originOf(parameter: TreeNode, isArray: boolean): Origin {
  return { parameter: Number(parameter.paramid) - 1, isArray };
}

function first<T>(items: readonly T[], pinOf: (item: T) => Pin | undefined): Pin | undefined {
  for (const item of items) {
    const pin = pinOf(item);
    if (pin) return pin;
  }
  return undefined;
}

function union(pins: (Pin | undefined)[]): Pin | undefined {
  const comparedAs = pins[0]?.comparedAs;
  if (!comparedAs || pins.some((pin) => pin?.comparedAs !== comparedAs)) return undefined;
  return { comparedAs, origins: pins.flatMap((pin) => pin?.origins ?? []) };
}
