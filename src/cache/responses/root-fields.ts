import type { DocumentNode, OperationDefinitionNode, SelectionSetNode } from 'graphql';

/** The fields of `Query` that a valid operation selects, by way of fragments too. Undefined unless it is a query. */
export function rootFieldsOf({ definitions }: DocumentNode, operationName: string): string[] | undefined {
  const operations: OperationDefinitionNode[] = [];
  const fragments = new Map<string, SelectionSetNode>();
  for (const each of definitions) {
    if (each.kind === 'FragmentDefinition') fragments.set(each.name.value, each.selectionSet);
    else if (each.kind === 'OperationDefinition' && (!operationName || each.name?.value === operationName))
      operations.push(each);
  }
  const [operation, other] = operations;
  if (operation?.operation !== 'query' || other) return undefined;

  const fields: string[] = [];
  const reached = new Set<SelectionSetNode | undefined>([operation.selectionSet]);
  for (const set of reached) {
    for (const each of set?.selections ?? []) {
      if (each.kind === 'InlineFragment') reached.add(each.selectionSet);
      else if (each.kind === 'FragmentSpread') reached.add(fragments.get(each.name.value));
      else if (each.name.value !== '__typename') fields.push(each.name.value);
    }
  }
  return fields;
}
