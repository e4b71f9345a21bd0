import { type GraphQLSchema, isAbstractType, isObjectType, Kind } from 'graphql';
import { getFieldDef } from 'graphql/execution/execute.js';
import type { Context } from '../context.js';

/** A function is given the field's arguments. */
export type Measure = number | ((args: never) => number);

export interface FieldHint {
  /** What it costs, if more than the 1 of a plain field. */
  readonly cost?: Measure;
  /** Set if its parent's `count` is that of a list beside it, so that it comes only once. */
  readonly isBesideList?: boolean;
  /** How many objects it is taken to give, if not one. */
  readonly count?: Measure;
  /** Set if it reads further cached rows, which makes the JSON of a packed row that has it worth keeping. */
  readonly readsRows?: boolean;
  /** Its JSON as a byte string, where that is at hand. Undefined leaves it to the resolver. */
  json?(source: unknown, context: Context): string | undefined;
}

/** What the executor needs to know that a schema does not say. */
export interface Hints {
  /** By `Type.field`. */
  readonly fields: Readonly<Record<string, FieldHint>>;
}

/** Throws for a hint that names nothing, and for any part of the schema that the executor would get wrong. */
export function checkExecutable(schema: GraphQLSchema, hints: Hints): void {
  for (const type of Object.values(schema.getTypeMap())) {
    if (isAbstractType(type) || (isObjectType(type) && type.isTypeOf))
      throw new Error(`The executor cannot run ${type.name}: it has no unions, interfaces or isTypeOf.`);
  }
  if (schema.getSubscriptionType()) throw new Error('The executor cannot run subscriptions.');

  for (const coordinate of Object.keys(hints.fields)) {
    const [typeName = '', value = ''] = coordinate.split('.');
    const type = schema.getType(typeName);
    const exists =
      isObjectType(type) && getFieldDef(schema, type, { kind: Kind.FIELD, name: { kind: Kind.NAME, value } });
    if (!exists) throw new Error(`There is a hint for ${coordinate}, which is not in the schema.`);
  }
}
