import {
  type GraphQLSchema,
  isInputObjectType,
  isInterfaceType,
  isObjectType,
  isUnionType,
  Kind,
} from 'graphql';
import { getFieldDef } from 'graphql/execution/execute.js';

/** A function is given the field's arguments. */
export type Measure = number | ((args: never) => number);

export interface FieldHint {
  /** What it costs, if more than the 1 of a plain field. */
  readonly cost?: Measure;
  /** Set if its parent's `count` is that of a list beside it, so that it comes only once. */
  readonly isBesideList?: boolean;
  /** How many objects it is taken to give, if not one. */
  readonly count?: Measure;
  /** For a source that is a packed row: the column whose JSON is this field's, so that no resolver need run. */
  readonly column?: number;
}

/** What the executor needs to know that a schema does not say. */
export interface Hints {
  /** By `Type.field`. */
  readonly fields: Readonly<Record<string, FieldHint>>;
}

/** Throws for a hint that names nothing, and for any part of the schema that the executor would get wrong. */
export function checkExecutable(schema: GraphQLSchema, hints: Hints): void {
  for (const type of Object.values(schema.getTypeMap())) {
    if (
      isInterfaceType(type) ||
      (isUnionType(type) && !type.resolveType) ||
      (isObjectType(type) && type.isTypeOf) ||
      (isInputObjectType(type) && type.isOneOf)
    )
      throw new Error(
        `The executor cannot run ${type.name}: it has no interfaces, isTypeOf or @oneOf, and a union needs resolveType.`,
      );
  }

  for (const coordinate of Object.keys(hints.fields)) {
    const [typeName = '', value = ''] = coordinate.split('.');
    const type = schema.getType(typeName);
    const exists =
      isObjectType(type) && getFieldDef(schema, type, { kind: Kind.FIELD, name: { kind: Kind.NAME, value } });
    if (!exists) throw new Error(`There is a hint for ${coordinate}, which is not in the schema.`);
  }
}
