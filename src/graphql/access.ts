import {
  defaultFieldResolver,
  type GraphQLFieldResolver,
  type GraphQLObjectType,
  type GraphQLSchema,
  isObjectType,
} from 'graphql';
import { BreakwaterError, badInput, quote } from '../base/errors.js';
import { andThen } from '../base/time.js';
import type { Filter } from '../catalog/search/filter.js';
import type { Shop } from '../catalog/tables.js';
import type { Context } from './context.js';
import { isHidden } from './packed-fields.js';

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

export function maySee(shop: Shop, { audience }: Context): boolean {
  return audience === 'admin' || !isHidden(shop);
}

/** Throws for a filter whose matches would tell what the caller may not read. */
export function checkMayFilter({ includeHidden, attributes }: Filter, { audience, services }: Context): void {
  if (audience === 'admin') return;
  if (includeHidden) throw needsAdmin('filter.includeHidden');
  const key = attributes && Object.keys(attributes).find((each) => !services.publicAttributes.includes(each));
  if (key !== undefined)
    throw badInput(`filter.attributes has the key ${quote(key)}, which is not in PUBLIC_ATTRIBUTES.`);
}

function needsAdmin(what: string): BreakwaterError {
  return new BreakwaterError(
    'UNAUTHENTICATED',
    `${what} needs the admin token, sent as "Authorization: Bearer TOKEN".`,
  );
}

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
    if (restriction === 'adminOnly') throw needsAdmin('This');
    return andThen(resolve(source, args, context, info), (value) => restriction(value as never, context));
  };
}
