import { badInput, overLimit, quote } from '../base/errors.js';
import { listImports } from '../catalog/history/imports.js';
import { type FieldChange, findRevisions, loadChanges } from '../catalog/history/revisions.js';
import { between } from '../catalog/rules.js';
import { check, isId } from '../catalog/validation.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from '../search/search.js';
import type { Context } from './context.js';
import type { Budget } from './execution/budget.js';
import { STATEMENT } from './execution/cost.js';
import type { FieldHint } from './execution/hints.js';
import type { Resolvers } from './generated.js';
import { LIMITS } from './limits.js';
import { write } from './mutations.js';
import type { PublicIds } from './public-ids.js';
import { upTo } from './search-resolvers.js';

const pageSize = between(0, MAX_PAGE_SIZE).nullish();
const sizeOf = (first: number | null): number => check(pageSize, first, 'first') ?? DEFAULT_PAGE_SIZE;

/** History is read from the database each time. `access.ts` keeps it for staff. */
export const historyResolvers = {
  Query: {
    async revisions(_root, { shopId, importId, first, after }, { services, reads }) {
      const size = sizeOf(first);
      const search = {
        shopId: typeof shopId === 'string' ? services.ids.decode('shop', shopId) : undefined,
        importId: typeof importId === 'string' ? checkedId(importId, 'an import') : undefined,
        before: typeof after === 'string' ? decodeCursor(after) : undefined,
        limit: size + 1,
      };
      const found = await reads.uncached((db) => findRevisions(db, search));
      const listed = found.slice(0, size);
      const page = { ids: listed.map(({ id }) => id) };
      const edges = listed.map((revision) => ({
        node: { ...revision, page },
        cursor: encodeCursor(revision.id),
      }));
      const pageInfo = {
        hasNextPage: found.length > size,
        hasPreviousPage: search.before !== undefined,
        startCursor: edges[0]?.cursor ?? null,
        endCursor: edges.at(-1)?.cursor ?? null,
      };
      return { edges, pageInfo };
    },
    imports(_root, { first }, { reads }) {
      const size = sizeOf(first);
      return reads.uncached((db) => listImports(db, size));
    },
  },
  Mutation: {
    revert: (_root, { revisionId }, context) =>
      write(context, (editor) => editor.revert(checkedId(revisionId, 'a revision'))),
  },
  Revision: {
    id: ({ id }) => String(id),
    shopId: ({ shopId }, _args, { services }) => services.ids.encode('shop', shopId),
    importId: ({ importId }) => importId?.toString() ?? null,
    async changes({ id, page }, _args, context) {
      page.changes ??= changesOf(page.ids, context);
      // It may have been pruned since it was listed.
      const changes = (await page.changes).get(String(id)) ?? [];
      return changes.map((change) => withPublicIds(change, context.services.ids));
    },
  },
  Import: { id: ({ id }) => String(id) },
} satisfies Resolvers;

const pageHint = { cost: STATEMENT, count: upTo(DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE) };

export const historyHints: Record<string, FieldHint> = {
  'Query.revisions': pageHint,
  'Query.imports': pageHint,
  'Revision.changes': { cost: 20, count: 10 },
};

/** The bytes of values that each request has loaded, once its loads so far have ended. */
const loadedBytes = new WeakMap<Budget, Promise<number>>();

/** The pages of one request load in turn, so that together they hold no more than one answer may. */
async function changesOf(ids: bigint[], { budget, reads }: Context): Promise<Map<string, FieldChange[]>> {
  const earlier = loadedBytes.get(budget) ?? Promise.resolve(0);
  const load = earlier.then((used) =>
    reads.uncached((db) => loadChanges(db, ids, LIMITS.answerBytes - used)),
  );
  const total = load.then(async ({ bytes }) => bytes + (await earlier));
  loadedBytes.set(budget, total);
  await total;
  const { changes } = await load;
  if (changes) return changes;
  throw overLimit(
    'answer',
    `These changes are larger than ${LIMITS.answerBytes} bytes. Ask for fewer revisions.`,
  );
}

function withPublicIds(change: FieldChange, ids: PublicIds): FieldChange {
  if (change.field !== 'categoryIds') return change;
  const encode = (list: unknown): unknown =>
    (list as string[] | null)?.map((id) => ids.encode('category', id)) ?? null;
  return { ...change, before: encode(change.before), after: encode(change.after) };
}

function checkedId(id: string, what: string): string {
  if (isId(id)) return id;
  throw badInput(`${quote(id)} is not the id of ${what}.`);
}

function encodeCursor(id: bigint): string {
  return Buffer.from(`revision ${id}`).toString('base64url');
}

function decodeCursor(cursor: string): string {
  const [, id = ''] = /^revision (.*)$/.exec(Buffer.from(cursor.slice(0, 64), 'base64url').toString()) ?? [];
  if (isId(id)) return id;
  throw badInput('after must be a cursor from an earlier page of revisions.');
}
