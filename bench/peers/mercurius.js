import Fastify from 'fastify';
import mercurius from 'mercurius';
import { createContext, resolvers, typeDefs } from './cache-aside.js';

const app = Fastify();
app.register(mercurius, { schema: typeDefs, resolvers, context: createContext, jit: 1 });
console.log(`serving ${await app.listen({ port: 0, host: '127.0.0.1' })}/graphql`);
