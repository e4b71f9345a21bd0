import {
  type DocumentNode,
  type FieldNode,
  type FragmentDefinitionNode,
  type GraphQLField,
  type GraphQLObjectType,
  type GraphQLSchema,
  getNamedType,
  isObjectType,
  isUnionType,
  Kind,
  type OperationDefinitionNode,
} from 'graphql';
import { collectFields, collectSubfields } from 'graphql/execution/collectFields.js';
import { getFieldDef } from 'graphql/execution/execute.js';
import type { FieldHint, Hints } from './hints.js';
import { argumentsReader, type Variables } from './variables.js';

export interface PlannedField {
  readonly responseName: string;
  readonly definition: GraphQLField<unknown, unknown>;
  readonly parentType: GraphQLObjectType;
  readonly hint: FieldHint | undefined;
  /** The selections that were merged into it. They have the same arguments. */
  readonly nodes: readonly [FieldNode, ...FieldNode[]];
  readonly argumentsOf: (variables: Variables) => object;
  /** One for an object, one for each member of a union, and none for a scalar or an enum. */
  readonly selections: readonly Selection[];
}

/** The fields to produce for one object, with fragments merged and `@skip` and `@include` applied. */
export interface Selection {
  readonly type: GraphQLObjectType;
  readonly fields: readonly PlannedField[];
  /** The number of fields here and below. */
  readonly size: number;
}

export interface Plan {
  readonly schema: GraphQLSchema;
  readonly operation: OperationDefinitionNode;
  readonly fragments: Record<string, FragmentDefinitionNode>;
  readonly selection: Selection;
}

/** The plan depends on the Boolean variables only. `checkExecutable` has ruled out interfaces. */
export function planOperation(
  schema: GraphQLSchema,
  hints: Hints,
  document: DocumentNode,
  operation: OperationDefinitionNode,
  variables: Variables,
): Plan {
  const fragments: Record<string, FragmentDefinitionNode> = Object.create(null);
  for (const definition of document.definitions) {
    if (definition.kind === Kind.FRAGMENT_DEFINITION) fragments[definition.name.value] = definition;
  }

  const plan = (type: GraphQLObjectType, collected: Map<string, readonly FieldNode[]>): Selection => {
    const fields = Array.from(collected, ([responseName, merged]): PlannedField => {
      const nodes = merged as PlannedField['nodes'];
      const definition = getFieldDef(schema, type, nodes[0]) as GraphQLField<unknown, unknown>;
      const inner = getNamedType(definition.type);
      const selections = (isUnionType(inner) ? inner.getTypes() : [inner].filter(isObjectType)).map(
        (member) => plan(member, collectSubfields(schema, fragments, variables, member, nodes)),
      );
      const hint = hints.fields[`${type.name}.${definition.name}`];
      const argumentsOf = argumentsReader(definition, nodes[0]);
      return { responseName, definition, parentType: type, hint, nodes, argumentsOf, selections };
    });
    const below = fields.flatMap(({ selections }) => selections);
    return { type, fields, size: below.reduce((sum, { size }) => sum + size, fields.length) };
  };
  const root = schema.getRootType(operation.operation) as GraphQLObjectType;
  const selection = plan(root, collectFields(schema, fragments, variables, root, operation.selectionSet));
  return { schema, operation, fragments, selection };
}
