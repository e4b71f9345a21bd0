import {
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  type GraphQLField,
  type GraphQLObjectType,
  type GraphQLSchema,
  getNamedType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
} from 'graphql';
import { collectFields, collectSubfields } from 'graphql/execution/collectFields.js';
import { getFieldDef } from 'graphql/execution/execute.js';

export type Variables = Record<string, unknown>;

export interface PlannedField {
  readonly responseName: string;
  readonly definition: GraphQLField<unknown, unknown>;
  readonly node: FieldNode;
  /** Absent for a scalar or an enum. */
  readonly selection: Selection | undefined;
}

/** The fields to produce for one object, with fragments merged and `@skip` and `@include` applied. */
export interface Selection {
  readonly type: GraphQLObjectType;
  readonly fields: readonly PlannedField[];
  /** The number of fields here and below. */
  readonly size: number;
}

/** The plan depends on the Boolean variables only. The schema has no interfaces or unions to plan for. */
export function planOperation(
  schema: GraphQLSchema,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variables: Variables,
): Selection {
  const fragments: Record<string, FragmentDefinitionNode> = Object.create(null);
  for (const definition of document.definitions) {
    if (definition.kind === Kind.FRAGMENT_DEFINITION) fragments[definition.name.value] = definition;
  }

  const plan = (type: GraphQLObjectType, collected: Map<string, readonly FieldNode[]>): Selection => {
    const fields = Array.from(collected, ([responseName, nodes]): PlannedField => {
      const node = nodes[0] as FieldNode;
      const definition = getFieldDef(schema, type, node) as GraphQLField<unknown, unknown>;
      const inner = getNamedType(definition.type);
      const selection = isObjectType(inner)
        ? plan(inner, collectSubfields(schema, fragments, variables, inner, nodes))
        : undefined;
      return { responseName, definition, node, selection };
    });
    return { type, fields, size: fields.reduce((sum, field) => sum + 1 + (field.selection?.size ?? 0), 0) };
  };
  const root = schema.getRootType(operation.operation) as GraphQLObjectType;
  return plan(root, collectFields(schema, fragments, variables, root, operation.selectionSet));
}
