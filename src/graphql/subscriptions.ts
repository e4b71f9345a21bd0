import {
  type ASTVisitor,
  GraphQLError,
  type GraphQLObjectType,
  type GraphQLSchema,
  Kind,
  OperationTypeNode,
  type ValidationContext,
} from 'graphql';
import { all, andThen, type MaybePromise } from '../base/time.js';
import type { Context } from './context.js';
import type { Hints } from './execution/hints.js';

/** The fields of `Subscription` that are also those of `Query`. */
const LIVE_QUERIES = ['shop', 'shops', 'categories', 'searchShops', 'shopClusters'];

/** A subscription is a query that is run again, so its fields take the query's resolvers. */
export function withSubscriptions(schema: GraphQLSchema): GraphQLSchema {
  const queries = (schema.getQueryType() as GraphQLObjectType).getFields();
  for (const field of Object.values((schema.getSubscriptionType() as GraphQLObjectType).getFields()))
    field.resolve = field.name === 'lastChange' ? lastChange : queries[field.name]?.resolve;
  return schema;
}

/** They take its costs too. */
export function withSubscriptionHints(fields: Hints['fields']): Hints['fields'] {
  const copies = LIVE_QUERIES.map((name) => [`Subscription.${name}`, fields[`Query.${name}`] ?? {}]);
  return { ...fields, ...Object.fromEntries(copies) };
}

/** The specification forbids `@skip` and `@include` at the top of a subscription. The standard rules throw on them. */
export function unconditionalSubscriptionRule(context: ValidationContext): ASTVisitor {
  return {
    Document(document) {
      const tops = new Set(
        document.definitions.flatMap((each) =>
          each.kind === Kind.OPERATION_DEFINITION && each.operation === OperationTypeNode.SUBSCRIPTION
            ? each.selectionSet
            : [],
        ),
      );
      for (const { selections } of tops) {
        for (const selection of selections) {
          const nodes = selection.directives?.find(({ name }) => ['skip', 'include'].includes(name.value));
          if (nodes) {
            context.reportError(
              new GraphQLError('The field of a subscription cannot be skipped.', { nodes }),
            );
            // All rules share one walk, which goes on with this empty document.
            return { ...document, definitions: [] };
          }
          const fragment =
            selection.kind === Kind.FRAGMENT_SPREAD ? context.getFragment(selection.name.value) : selection;
          if (fragment && fragment.kind !== Kind.FIELD) tops.add(fragment.selectionSet);
        }
      }
      return undefined;
    },
  };
}

function lastChange(_root: unknown, _args: unknown, { services, reads }: Context): MaybePromise<string> {
  const { cache, catalog } = services;
  const stamps = [catalog.shops, catalog.categories].map((table) => cache.changes.lastOf(table, reads));
  return andThen(all(stamps), (each) => String(Math.max(...each)));
}
