import { readFileSync } from 'node:fs';
import { makeExecutableSchema } from '@graphql-tools/schema';
import type { GraphQLSchema } from 'graphql';
import { RESTRICTIONS, restrict } from './access.js';
import { resolvers } from './resolvers.js';

export const schema: GraphQLSchema = restrict(
  makeExecutableSchema({
    typeDefs: readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8'),
    resolvers,
  }),
  RESTRICTIONS,
);
