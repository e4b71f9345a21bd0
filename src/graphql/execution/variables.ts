import {
  GraphQLID,
  type GraphQLInputType,
  type GraphQLSchema,
  getNullableType,
  isInputObjectType,
  isListType,
  type OperationDefinitionNode,
  typeFromAST,
} from 'graphql';
import type { Variables } from './plan.js';

/**
 * `JSON.parse` rounds a large number, and GraphQL would then take it for another shop's id.
 * This respells such a number so that it fails as a malformed id does: alone.
 */
export function respellInexactIds(
  schema: GraphQLSchema,
  operation: OperationDefinitionNode,
  variables: Variables,
): void {
  for (const { variable, type } of operation.variableDefinitions ?? []) {
    respell(variables, variable.name.value, typeFromAST(schema, type) as GraphQLInputType);
  }
}

function respell(holder: object, key: string | number, declared: GraphQLInputType): void {
  const value: unknown = Reflect.get(holder, key);
  const isInexact = typeof value === 'number' && !Number.isSafeInteger(value);
  if (!isInexact && (typeof value !== 'object' || value === null)) return;

  const type = getNullableType(declared);
  if (isListType(type)) {
    if (Array.isArray(value))
      value.forEach((item, index) => void (typeof item === 'string' || respell(value, index, type.ofType)));
    else respell(holder, key, type.ofType);
  } else if (isInexact) {
    if (type === GraphQLID) Reflect.set(holder, key, value.toExponential());
  } else if (isInputObjectType(type)) {
    const fields = type.getFields();
    for (const name in value as object) if (fields[name]) respell(value as object, name, fields[name].type);
  }
}
