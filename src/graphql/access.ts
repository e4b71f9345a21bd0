import {
  defaultFieldResolver,
  type GraphQLFieldResolver,
  type GraphQLObjectType,
  type GraphQLSchema,
  isObjectType,
} from 'graphql';
import { BreakwaterError, badInput, quote } from '../base/errors.js';
import { andThen } from '../base/time.js';
import { ROLES, type Role } from '../catalog/keys.js';
import type { Shop } from '../catalog/tables.js';
import type { Filter } from '../search/filters.js';
import type { Context, Viewer } from './context.js';
import { isHidden } from './packed-fields.js';

export type { Viewer };

export type StaffRole = Exclude<Role, 'READER'>;

export function hasRole(viewer: Viewer | undefined, least: Role): boolean {
  return viewer !== undefined && ROLES.indexOf(viewer.role) >= ROLES.indexOf(least);
}

/**
 * All who are not staff get the same answers, and only those may be kept and given to the next caller.
 * Every cache of answers asks here, so none needs to know which fields are restricted.
 */
export function isStaff(viewer: Viewer | undefined): boolean {
  return hasRole(viewer, 'EDITOR');
}

/** The least role that may run a field's resolver, or what those who are not staff get in place of its value. */
export type Restriction = StaffRole | ((value: never, context: Context) => unknown);

/** By `Type.field`. A mutation that is not listed is for admins. */
export const RESTRICTIONS: Record<string, Restriction> = {
  'Query.hotKeys': 'ADMIN',
  'Query.bans': 'ADMIN',
  'Query.keys': 'ADMIN',
  'Query.actions': 'EDITOR',
  'Query.action': 'EDITOR',
  'Query.authors': 'EDITOR',
  'Query.revisions': 'EDITOR',
  'Query.imports': 'EDITOR',
  'Subscription.lastChange': 'EDITOR',
  'Query.geocoderRate': 'EDITOR',
  'Mutation.findPositions': 'EDITOR',
  'Mutation.createShop': 'EDITOR',
  'Mutation.updateShop': 'EDITOR',
  'Mutation.updateShops': 'EDITOR',
  'Mutation.deleteShop': 'EDITOR',
  'Mutation.deleteShops': 'EDITOR',
  'Mutation.revert': 'EDITOR',
  'Mutation.undo': 'EDITOR',
  'Mutation.lastAction': 'EDITOR',
  'Mutation.createCategory': 'EDITOR',
  'Mutation.updateCategory': 'EDITOR',
  'Mutation.deleteCategory': 'EDITOR',
  'Shop.attributes'(attributes: Shop['attributes'], { services }: Context) {
    if (attributes === null) return null;
    const keys = services.publicAttributes.filter((key) => Object.hasOwn(attributes, key));
    return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, attributes[key]])) : null;
  },
};

export function maySee(shop: Shop, { viewer }: Context): boolean {
  return isStaff(viewer) || !isHidden(shop);
}

/** Throws for a filter whose matches would tell what the caller may not read. */
export function checkMayFilter(
  { includeHidden, attributes }: Filter,
  { viewer, tokenRefusal, services }: Context,
): void {
  if (isStaff(viewer)) return;
  if (includeHidden) throw tokenRefusal ?? needsRole('filter.includeHidden', 'EDITOR', viewer);
  const key = attributes && Object.keys(attributes).find((each) => !services.publicAttributes.includes(each));
  if (key !== undefined)
    throw badInput(`filter.attributes has the key ${quote(key)}, which is not in PUBLIC_ATTRIBUTES.`);
}

/** FORBIDDEN says that the token is a good one of staff, so that a console need not sign its user out. */
export function needsRole(what: string, least: StaffRole, viewer: Viewer | undefined): BreakwaterError {
  if (isStaff(viewer))
    return new BreakwaterError('FORBIDDEN', `${what} is for admins, and this key is an editor's.`);
  const key = least === 'ADMIN' ? "an admin's" : "an editor's or admin's";
  return new BreakwaterError(
    'UNAUTHENTICATED',
    `${what} needs the admin token or ${key} key, sent as "Authorization: Bearer TOKEN".`,
  );
}

const restrictedFields = new WeakSet<object>();

/** Wraps the resolvers of the restricted fields. Throws if one is misspelled, which would leave it open. */
export function restrict(schema: GraphQLSchema, restrictions: Record<string, Restriction>): GraphQLSchema {
  const writes = schema.getMutationType() as GraphQLObjectType;
  const all = Object.fromEntries<Restriction>([
    ...Object.keys(writes.getFields()).map((name) => [`${writes.name}.${name}`, 'ADMIN'] as const),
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
    const { viewer } = context;
    if (typeof restriction === 'string') {
      if (!hasRole(viewer, restriction)) throw context.tokenRefusal ?? needsRole('This', restriction, viewer);
    } else if (!isStaff(viewer)) {
      return andThen(resolve(source, args, context, info), (value) => restriction(value as never, context));
    }
    return resolve(source, args, context, info);
  };
}
