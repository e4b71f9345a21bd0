import {
  defaultFieldResolver,
  type GraphQLFieldResolver,
  type GraphQLObjectType,
  type GraphQLSchema,
  isObjectType,
} from 'graphql';
import { BreakwaterError } from '../base/errors.js';
import { andThen } from '../base/time.js';
import type { Shop } from '../catalog/tables.js';
import type { Context } from './context.js';

/** All that resolvers know of a caller. Two callers of one audience get the same answers. */
export type Audience = 'public' | 'admin';

/**
 * Whether what was written for this audience may be kept, and given to the next caller of it.
 * Every cache of answers asks here, so none needs to know which fields are restricted.
 */
export function isShared(audience: Audience): boolean {
  return audience === 'public';
}

/** What the public gets in place of a field's value, or `adminOnly` to refuse without running its resolver. */
export type Restriction = 'adminOnly' | ((value: never, context: Context) => unknown);

/** By `Type.field`. Every mutation is `adminOnly` too. */
export const RESTRICTIONS: Record<string, Restriction> = {
  'Query.hotKeys': 'adminOnly',
  'Query.bans': 'adminOnly',
  'Shop.attributes'(attributes: Shop['attributes'], { services }: Context) {
    if (attributes === null) return null;
    const keys = services.publicAttributes.filter((key) => Object.hasOwn(attributes, key));
    return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, attributes[key]])) : null;
  },
};

const restrictedFields = new WeakSet<object>();

/** Wraps the resolvers of the restricted fields. Throws if one is misspelled, which would leave it open. */
export function restrict(schema: GraphQLSchema, restrictions: Record<string, Restriction>): GraphQLSchema {
  const writes = schema.getMutationType() as GraphQLObjectType;
  const all = Object.fromEntries<Restriction>([
    ...Object.keys(writes.getFields()).map((name) => [`${writes.name}.${name}`, 'adminOnly'] as const),
    ...Object.entries(restrictions),
  ]);
  for (const [coordinate, restriction] of Object.entries(all)) {
    const [typeName = '', fieldName = ''] = coordinate.split('.');
    const type = schema.getType(typeName);
    const field = isObjectType(type) ? type.getFields()[fieldName] : undefined;
    if (!field) throw new Error(`${coordinate} is restricted, but the schema has no such field.`);
    field.resolve = restricted(field.resolve ?? defaultFieldResolver, restriction);
    restrictedFields.add(field);
  }
  return schema;
}

export function isRestricted(field: object): boolean {
  return restrictedFields.has(field);
}

type Resolver = GraphQLFieldResolver<unknown, Context>;

function restricted(resolve: Resolver, restriction: Restriction): Resolver {
  return (source, args, context, info) => {
    if (context.audience === 'admin') return resolve(source, args, context, info);
    if (restriction === 'adminOnly') {
      throw new BreakwaterError(
        'UNAUTHENTICATED',
        'This needs the admin token, sent as "Authorization: Bearer TOKEN".',
      );
    }
    return andThen(resolve(source, args, context, info), (value) => restriction(value as never, context));
  };
}
