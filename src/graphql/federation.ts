import { badInput } from '../base/errors.js';
import type { Category, Shop } from '../catalog/tables.js';
import { categoryById, shopById } from './by-id.js';
import type { Context } from './context.js';
import type { FieldHint } from './execution/hints.js';
import { checkIdCount, idCount } from './limits.js';

const LINK =
  'extend schema @link(url: "https://specs.apollo.dev/federation/v2.0", import: ["@key", "@shareable"])';

/** By type. The shareable ones are those that other subgraphs often have too. */
const DIRECTIVES: Record<string, string> = {
  Shop: '@key(fields: "id")',
  Category: '@key(fields: "id")',
  PageInfo: '@shareable',
  Location: '@shareable',
  Bounds: '@shareable',
};

/** What the subgraph specification adds to a schema. */
export const subgraphTypeDefs = `
extend type Query {
  "For a Federation gateway: shops and categories in the order asked, null where there is none. At most 500."
  _entities("Each is an object with a \`__typename\` and an \`id\`." representations: [_Any!]!): [_Entity]!
  "For a Federation gateway: this subgraph."
  _service: _Service!
}

"A reference to an entity."
scalar _Any

"A type that other subgraphs can extend and refer to."
union _Entity = Shop | Category

"A subgraph."
type _Service {
  "Its schema, with the directives of Federation."
  sdl: String!
}
`;

interface EntitiesArgs {
  representations: unknown[];
}

export const subgraphResolvers = (typeDefs: string) => ({
  Query: {
    _service: () => ({ sdl: withDirectives(typeDefs) }),
    _entities(_root: unknown, { representations }: EntitiesArgs, context: Context) {
      checkIdCount(representations, 'representations');
      return representations.map((representation) => entityOf(representation, context));
    },
  },
  _Entity: { __resolveType: (entity: Shop | Category) => ('sort' in entity ? 'Category' : 'Shop') },
});

export const subgraphHints: Record<string, FieldHint> = {
  'Query._entities': { count: ({ representations }: EntitiesArgs) => idCount(representations) },
  '_Service.sdl': { cost: 1000 },
};

/** They are not in `schema.graphql`, where every client's tools would have to know them. */
function withDirectives(typeDefs: string): string {
  const marked = typeDefs.replace(/^type (\w+)/gm, (head, name: string) =>
    DIRECTIVES[name] ? `${head} ${DIRECTIVES[name]}` : head,
  );
  return `${LINK}\n\n${marked}`;
}

function entityOf(representation: unknown, context: Context): unknown {
  const { __typename: type, id } = Object(representation) as Record<string, unknown>;
  // As for any ID, a whole number stands for its digits.
  if (typeof id === 'string' || Number.isSafeInteger(id)) {
    if (type === 'Shop') return shopById(String(id), context);
    if (type === 'Category') return categoryById(String(id), context);
  }
  return badInput('A representation must have an id, and a __typename of "Shop" or "Category".');
}
