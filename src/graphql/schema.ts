import { readFileSync } from 'node:fs';
import { makeExecutableSchema } from '@graphql-tools/schema';
import type { GraphQLSchema } from 'graphql';
import { RESTRICTIONS, restrict } from './access.js';
import { subgraphResolvers, subgraphTypeDefs } from './federation.js';
import { resolvers } from './resolvers.js';
import { withSubscriptions } from './subscriptions.js';

const typeDefs = readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8');

export const schema: GraphQLSchema = restrict(
  withSubscriptions(
    makeExecutableSchema({
      typeDefs: [typeDefs, subgraphTypeDefs],
      resolvers: [resolvers, subgraphResolvers(typeDefs)],
    }),
  ),
  RESTRICTIONS,
);
