import { readdirSync } from 'node:fs';
import type { CodegenConfig } from '@graphql-codegen/cli';

/** Each file of operations gets its types beside it. */
const operations = readdirSync('pages', { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.graphql'))
  .map((file) => [
    `pages/${file.replace(/graphql$/, 'generated.ts')}`,
    {
      documents: `pages/${file}`,
      plugins: ['typescript-operations', 'typed-document-node'],
      config: {
        useTypeImports: true,
        disableDescriptions: true,
        // A page sends the text, so it needs no GraphQL library.
        documentMode: 'string',
        scalars: { DateTime: 'string', JSON: 'unknown' },
      },
    },
  ]);

const config: CodegenConfig = {
  schema: 'schema.graphql',
  generates: {
    ...Object.fromEntries(operations),
    'src/graphql/generated.ts': {
      plugins: ['typescript', 'typescript-resolvers'],
      config: {
        useTypeImports: true,
        enumsAsTypes: true,
        disableDescriptions: true,
        contextType: './context.js#Context',
        scalars: { DateTime: 'Date', JSON: 'unknown' },
        mapperTypeSuffix: 'Model',
        mappers: {
          Shop: '../catalog/tables.js#Shop',
          Category: '../catalog/tables.js#Category',
          Key: '../catalog/keys.js#Key',
          Action: './models.js#ListedAction',
          Revision: './models.js#ListedRevision',
          Import: '../catalog/history/tables.js#ImportRecord',
          ShopConnection: './models.js#Connection',
          ShopEdge: './models.js#Edge',
          Facets: '../search/filters.js#Filter',
          Change: '../catalog/feed/page.js#Change',
          Cluster: './models.js#FoundCluster',
          Place: '../search/places/place.js#Place',
        },
      },
    },
  },
};

export default config;
