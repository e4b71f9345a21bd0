import type { CodegenConfig } from '@graphql-codegen/cli';

const config: CodegenConfig = {
  schema: 'schema.graphql',
  generates: {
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
          ShopConnection: './connection.js#Connection',
          ShopEdge: './connection.js#Edge',
          Facets: '../catalog/search/filter.js#Filter',
          Cluster: './search-resolvers.js#FoundCluster',
          Place: '../catalog/search/places.js#Place',
        },
      },
    },
  },
};

export default config;
