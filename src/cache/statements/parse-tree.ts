/** A node of a parse tree, such as `{VAR :varno 1 :varattno 2}`. Its kind is under `$`. */
export interface TreeNode {
  readonly $: string;
  readonly [field: string]: Tree | undefined;
}

export type Tree = TreeNode | readonly Tree[] | string | null;

const TOKEN = /[(){}]|(?:\\.|[^ \n\t(){}\\])+/gs;

/** Reads the text of a `pg_node_tree`. A field of several tokens, such as a constant's bytes, becomes a list. */
export function parseTree(text: string): Tree {
  const tokens = text.match(TOKEN) ?? [];
  let position = 0;
  const isBefore = (end: string): boolean => position < tokens.length && tokens[position] !== end;

  function read(): Tree {
    const token = tokens[position++] ?? '<>';
    if (token === '{') return readNode();
    if (token !== '(') return token === '<>' ? null : token;
    const items: Tree[] = [];
    while (isBefore(')')) items.push(read());
    position++;
    return items;
  }

  function readNode(): TreeNode {
    const node: Record<string, Tree> = { $: read() };
    while (isBefore('}')) {
      const field = String(read()).slice(1);
      const values = [read()];
      while (isBefore('}') && !tokens[position]?.startsWith(':')) values.push(read());
      node[field] = values.length > 1 ? values : (values[0] ?? null);
    }
    position++;
    return node as TreeNode;
  }

  return read();
}

/** The node itself, or those of a list. */
export function nodesIn(tree: Tree | undefined): TreeNode[] {
  if (Array.isArray(tree)) return tree.flatMap(nodesIn);
  return typeof tree === 'object' && tree !== null ? [tree as TreeNode] : [];
}

export function childrenOf(node: TreeNode): TreeNode[] {
  return Object.values(node).flatMap(nodesIn);
}

export function someNode(tree: Tree | undefined, test: (node: TreeNode) => boolean): boolean {
  return nodesIn(tree).some((node) => test(node) || someNode(childrenOf(node), test));
}

const TEXT_TYPE = '25';

/** The value of a constant of the type text. It is stored as `length [ four bytes of header, bytes ]`. */
export function textOfConstant(node: TreeNode | undefined): string | undefined {
  if (node?.$ !== 'CONST' || node.consttype !== TEXT_TYPE || !Array.isArray(node.constvalue))
    return undefined;
  return Buffer.from(node.constvalue.slice(6, -1).map(Number)).toString();
}
