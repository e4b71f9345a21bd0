import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gql } from '@apollo/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addSampleShops } from '../../src/catalog/samples.js';
import { withConnection } from '../../src/db/database.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { testStack } from '../support/fixtures.js';
import { scratchFolder } from '../support/processes.js';
import { ROOT } from '../support/stack.js';

const guide = readFileSync('docs/guide/build-your-own-locator.md', 'utf8');
const blocks = (language) =>
  [...guide.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);

test("the guide's client gets right answers to its queries, in one request of hashes", async () => {
  const stack = await testStack({ shops: 0 });
  await withConnection(connectPostgres(stack.url), addSampleShops);
  const node = await stack.addNode();

  const folder = scratchFolder(stack.scope);
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  writeFileSync(join(folder, 'client.mjs'), blocks('js')[0]);
  const client = (await import(join(folder, 'client.mjs'))).connect(`${node.url}/graphql`);

  const operations = blocks('graphql').map((text, index) => ({
    query: gql(text),
    variables: JSON.parse(blocks('json')[index]),
  }));
  const loadPage = async () =>
    (await Promise.all(operations.map((each) => client.query(each)))).map(({ data }) => data);
  const [suggest, enter, results, counts, markers, card] = await loadPage();

  expect(suggest.places).toMatchObject([
    { name: 'Port Example', location: { latitude: expect.closeTo(50.37, 1) } },
  ]);
  expect(suggest.searchShops.edges).toHaveLength(5);
  expect(enter.interpret).toMatchObject({ query: 'bakery', place: { kind: 'TOWN', name: 'Saltash' } });
  expect(results.searchShops).toMatchObject({ totalCount: 10, correctedQuery: 'bakery' });
  expect(results.searchShops.edges.map(({ node }) => [node.name.split(' ')[1], node.isOpen])).toEqual(
    Array(4).fill(['Bakery', true]),
  );
  expect(counts.searchShops.facets.categories.map(({ count }) => count)).toEqual([10, 10, 10, 10, 10]);
  expect(markers.shopClusters.reduce((sum, { count }) => sum + count, 0)).toBe(50);
  expect(card.shop.days.map(({ date, known }) => known && date.slice(8))).toEqual(
    '05 06 07 08 09 10 11'.split(' '),
  );

  const { query, variables } = operations[2];
  const next = await client.query({
    query,
    variables: { ...variables, after: results.searchShops.pageInfo.endCursor },
  });
  expect(next.data.searchShops.edges[0].distanceMeters).toBeGreaterThan(
    results.searchShops.edges[3].distanceMeters,
  );

  await node.must(
    `mutation { updateShop(id: ${results.searchShops.edges[0].node.id}, input: { hidden: true }) { id } }`,
  );
  const sent = vi.spyOn(globalThis, 'fetch');
  onTestFinished(() => sent.mockRestore());
  expect((await loadPage())[2].searchShops.totalCount).toBe(9);
  const bodies = sent.mock.calls.map(([, { body }]) => JSON.parse(body));
  expect(
    bodies.flat().map((operation) => [operation.query, operation.extensions.persistedQuery.version]),
  ).toEqual(Array(6).fill([undefined, 1]));
  expect(bodies.length).toBeLessThan(6);
});
