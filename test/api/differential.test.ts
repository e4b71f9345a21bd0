import { ApolloServer, HeaderMap } from '@apollo/server';
import { expect, test } from 'vitest';
import { connectPostgres, openCache } from '../../src/cache/index.js';
import { Catalog } from '../../src/catalog/catalog.js';
import { Tally } from '../../src/graphql/context.js';
import { plainIds } from '../../src/graphql/public-ids.js';
import { schema } from '../../src/graphql/schema.js';
import { Searches } from '../../src/search/searches.js';
import { loneBudget } from '../support/budget.js';
import { AS_ADMIN } from '../support/client.js';
import { testStack } from '../support/fixtures.js';
import { seeded } from '../support/random.js';
import { requestMaker } from './operations.js';
import { inEveryForm, send } from './request-forms.js';

/** A stock Apollo with graphql-js as its executor, whose every row comes straight from Postgres. */
async function startReference({ scope, url }) {
  const pool = connectPostgres(url).open({ connections: 4 });
  const cache = await openCache({ database: url, audit: false });
  const catalog = new Catalog(cache, { bloom: false });
  const publicAttributes = ['open'];
  const searches = new Searches(cache, catalog, { publicAttributes, maxShops: 1000 });
  const services = { catalog, searches, ids: plainIds, publicAttributes };
  const reads = {
    get: async (source, id) => (await source.load(pool.db, [id])).get(id) ?? null,
    ofWholeTable: (table, read) => cache.reads().ofWholeTable(table, read),
  };
  const apollo = new ApolloServer({
    schema,
    allowBatchedHttpRequests: true,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    // Apollo gives a hash that does not match its query a status, but no code.
    formatError: (error) =>
      error.message.startsWith('provided sha') ? { ...error, extensions: { code: 'BAD_USER_INPUT' } } : error,
  });
  await apollo.start();
  scope.defer(() => Promise.all([apollo.stop(), pool.close(), cache.close()]));

  return async ({ method, search, headers, body }, admin) => {
    const response = await apollo.executeHTTPGraphQLRequest({
      httpGraphQLRequest: {
        method,
        search,
        headers: new HeaderMap(Object.entries(headers)),
        body: body && JSON.parse(body),
      },
      context: async () => ({
        services,
        reads: { ...reads },
        viewer: admin ? { name: 'ADMIN_TOKEN', role: 'ADMIN' } : undefined,
        tally: new Tally(1),
        budget: loneBudget(),
      }),
    });
    return {
      status: response.status ?? 200,
      type: response.headers.get('content-type'),
      text: response.body.string.replaceAll('\n', ''),
    };
  };
}

function randomWrite({ pick, below }) {
  const shop = 1 + below(12);
  const category = 1 + below(3);
  const fields = [
    `name: ${JSON.stringify(pick(['Café', 'plain', '火锅 😀', 'quote " \\ \n', 'é\u2028']))}`,
    `rating: ${pick([null, 0, 4.25])}`,
    `soldCount: ${below(9)}`,
    `location: ${pick(['null', `{ latitude: ${below(9)}, longitude: 1e-7 }`])}`,
    `categoryIds: ${pick(['[]', `[${category}]`, '[3, 1, 2]'])}`,
    `attributes: { open: ${below(3)}, secret: "ß" }, images: ["ü"]`,
  ];
  return pick([
    ...fields.map((field) => `updateShop(id: ${shop}, input: { ${field} }) { id }`),
    `updateCategory(id: ${category}, input: { name: "ç${category} ${below(99)}", sort: ${below(3)} }) { id }`,
    pick(['createShop(input: { name: "new" }) { id }', 'deleteShop(id: 13)', `purgeShop(id: ${shop})`]),
  ]);
}

const STEPS = 1500;

test('with every fast path on, answers are byte for byte those of plain graphql-js', async () => {
  const stack = await testStack({ shops: 12, nodes: 2, env: { PUBLIC_ATTRIBUTES: 'open' } });
  await stack.sql`insert into categories (name) values ('a'), ('b'), ('c')`;
  const [reader, writer] = stack.nodes;
  await writer.rename(1, 'first');
  const reference = await startReference(stack);
  const random = seeded(1);
  const nextRequest = inEveryForm(requestMaker(random), random);
  const seen = { clean: 0, partial: 0, refused: 0 };

  for (let step = 0; step < STEPS; step++) {
    if (random.chance(0.08)) await writer.admin(`mutation { ${randomWrite(random)} }`);
    const [request, admin] = [nextRequest(), random.chance(0.15)];
    const [{ status, headers, text }, expected] = await Promise.all([
      send(reader, { ...request, headers: { ...request.headers, ...(admin && AS_ADMIN) } }),
      reference(request, admin),
    ]);
    expect({ status, type: headers['content-type'], text }, JSON.stringify(request)).toEqual(expected);
    seen[status !== 200 ? 'refused' : text.includes('"errors"') ? 'partial' : 'clean']++;
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(30);
  const cached = await reader.metric('response_cache_hits_total');
  const vetted = STEPS - cached - (await reader.metric('apollo_requests_total'));
  expect(Math.min(cached, vetted)).toBeGreaterThan(100);
});
