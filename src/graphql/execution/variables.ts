import {
  type FieldNode,
  type GraphQLField,
  GraphQLID,
  type GraphQLInputType,
  type GraphQLSchema,
  getArgumentValues,
  isInputObjectType,
  isListType,
  isNonNullType,
  Kind,
  type OperationDefinitionNode,
  typeFromAST,
  valueFromAST,
} from 'graphql';

/*
 * graphql-js works out each type anew for every value, which takes longer than most reads. These functions
 * do that once. They accept what it accepts, and leave the wording of every mistake to it.
 */

export type Variables = Record<string, unknown>;

/** Throws for a value that the type does not allow. */
type Coercion = (value: unknown) => unknown;

const INVALID = new Error('The value does not fit its type.');
/** A variable may be called `__proto__`. An object with no prototype at all would be a slow dictionary. */
const NO_PROPERTIES = Object.create(null);
const NO_ARGUMENTS = Object.freeze({});

const coercions = new WeakMap<GraphQLInputType, Coercion>();

/** The function gives undefined if any variable is wrong. */
export function variablesReader(
  schema: GraphQLSchema,
  { variableDefinitions = [] }: OperationDefinitionNode,
): (given: Variables) => Variables | undefined {
  const members = variableDefinitions.map((definition) => {
    const type = typeFromAST(schema, definition.type) as GraphQLInputType;
    const defaultValue = valueFromAST(definition.defaultValue, type);
    return memberOf({ name: definition.variable.name.value, type, defaultValue });
  });
  return (given) => {
    try {
      return coerceMembers(members, given);
    } catch {
      return undefined;
    }
  };
}

/** The function throws for a variable that is null where its default made it look safe. */
export function argumentsReader(
  field: GraphQLField<unknown, unknown>,
  node: FieldNode,
): (variables: Variables) => object {
  if (field.args.length === 0) return () => NO_ARGUMENTS;
  const args = field.args.map(({ name, type, defaultValue }) => {
    const given = node.arguments?.find((each) => each.name.value === name)?.value;
    return { name, type, defaultValue, given };
  });
  return (variables) => {
    const values: Variables = {};
    for (const { name, type, defaultValue, given } of args) {
      const isLeftOut = !given || (given.kind === Kind.VARIABLE && variables[given.name.value] === undefined);
      const value = isLeftOut ? defaultValue : valueFromAST(given, type, variables);
      if (value !== undefined) values[name] = value;
      else if (!isLeftOut) return getArgumentValues(field, node, variables);
    }
    return values;
  };
}

/** A variable, or a field of an input object. */
interface Member {
  readonly name: string;
  readonly defaultValue: unknown;
  readonly isRequired: boolean;
  readonly coerce: Coercion;
}

function memberOf(declared: { name: string; type: GraphQLInputType; defaultValue: unknown }): Member {
  const { name, type, defaultValue } = declared;
  return { name, defaultValue, isRequired: isNonNullType(type), coerce: coercionOf(type) };
}

function coerceMembers(members: readonly Member[], given: Variables): Variables {
  const values: Variables = Object.create(NO_PROPERTIES);
  for (const { name, defaultValue, isRequired, coerce } of members) {
    if (Object.hasOwn(given, name)) values[name] = coerce(given[name]);
    else if (defaultValue !== undefined) values[name] = defaultValue;
    else if (isRequired) throw INVALID;
  }
  return values;
}

function coercionOf(type: GraphQLInputType): Coercion {
  let coercion = coercions.get(type);
  if (!coercion) {
    const isRequired = isNonNullType(type);
    const coerce = presentCoercionOf(isRequired ? type.ofType : type);
    coercion = (value) => {
      const coerced = value === null ? null : coerce(value);
      if (coerced === undefined || (value === null && isRequired)) throw INVALID;
      return coerced;
    };
    coercions.set(type, coercion);
  }
  return coercion;
}

function presentCoercionOf(type: GraphQLInputType): Coercion {
  if (isListType(type)) {
    const coerceItem = coercionOf(type.ofType);
    return (value) => (Array.isArray(value) ? value.map(coerceItem) : [coerceItem(value)]);
  }
  if (isInputObjectType(type)) {
    const fields = type.getFields();
    // Made on first use, since a type may hold itself.
    let members: Member[] | undefined;
    return (value) => {
      if (typeof value !== 'object' || Array.isArray(value)) throw INVALID;
      for (const name in value) if (!fields[name]) throw INVALID;
      members ??= Object.values(fields).map(memberOf);
      return coerceMembers(members, value as Variables);
    };
  }
  if (type === GraphQLID) return coerceId;
  return (value) => (type as typeof GraphQLID).parseValue(value);
}

/**
 * `JSON.parse` rounds a large number, and GraphQL would then take it for another shop's id.
 * This respells such a number so that it fails as a malformed id does: alone.
 */
function coerceId(value: unknown): string {
  const isInexact = typeof value === 'number' && !Number.isSafeInteger(value);
  return isInexact ? value.toExponential() : GraphQLID.parseValue(value);
}
