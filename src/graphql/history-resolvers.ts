import { badInput, overLimit, quote } from '../base/errors.js';
import type { Reads } from '../cache/index.js';
import {
  type ActionSearch,
  type CategoryEffect,
  findActions,
  listAuthors,
} from '../catalog/history/actions.js';
import { listImports } from '../catalog/history/imports.js';
import { type FieldChange, findRevisions, loadChanges, type Revision } from '../catalog/history/revisions.js';
import { columnsOfField, fieldOf } from '../catalog/history/tables.js';
import { between, textUpTo } from '../catalog/rules.js';
import { check, isId } from '../catalog/validation.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from '../search/search.js';
import type { Context } from './context.js';
import type { Budget } from './execution/budget.js';
import { STATEMENT } from './execution/cost.js';
import type { FieldHint } from './execution/hints.js';
import type { PageInfo, Resolvers } from './generated.js';
import { LIMITS } from './limits.js';
import type { ListedAction, ListedRevision } from './models.js';
import { write } from './mutations.js';
import type { PublicIds } from './public-ids.js';
import { upTo } from './search-resolvers.js';

const pageSize = between(0, MAX_PAGE_SIZE).nullish();
const sizeOf = (first: number | null): number => check(pageSize, first, 'first') ?? DEFAULT_PAGE_SIZE;

/** History is read from the database each time. `access.ts` keeps it for staff. */
export const historyResolvers = {
  Query: {
    async actions(_root, args, { services: { ids }, reads }) {
      const { shopId, categoryId, importId, author, field, first, after } = args;
      const size = sizeOf(first);
      const search = {
        shopId: given(shopId, (id) => ids.decode('shop', id)),
        categoryId: given(categoryId, (id) => ids.decode('category', id)),
        importId: given(importId, (id) => checkedId(id, 'an import')),
        author: given(author, (name) => check(textUpTo(500), name, 'author')),
        field: given(field, checkedField),
        before: given(after, (cursor) => decodeCursor('action', cursor)),
        limit: size + 1,
      };
      return connection('action', await actionsOf(reads, search), size, search.before);
    },
    action: (_root, { id }, { reads }) => actionById(reads, checkedId(id, 'an action')),
    authors: (_root, _args, { reads }) => reads.uncached(listAuthors),
    async revisions(_root, { shopId, importId, actionId, kept, first, after }, { services, reads }) {
      const size = sizeOf(first);
      const search = {
        shopId: given(shopId, (id) => services.ids.decode('shop', id)),
        importId: given(importId, (id) => checkedId(id, 'an import')),
        actionId: given(actionId, (id) => checkedId(id, 'an action')),
        isKept: kept ?? false,
        before: given(after, (cursor) => decodeCursor('revision', cursor)),
        limit: size + 1,
      };
      const found = await reads.uncached((db) => findRevisions(db, search));
      return connection('revision', inOnePage(found, size), size, search.before);
    },
    imports(_root, { first }, { reads }) {
      const size = sizeOf(first);
      return reads.uncached((db) => listImports(db, size));
    },
  },
  Mutation: {
    revert: (_root, { revisionId }, context) =>
      write(context, (editor) => editor.revert(checkedId(revisionId, 'a revision'))),
    async undo(_root, { actionId }, context) {
      const totals = await write(context, (editor) => editor.undo(checkedId(actionId, 'an action')));
      return { ...totals, reverted: totals.removed + totals.reverted + totals.restored };
    },
    // The write may have used up the time that the request had for reads.
    lastAction: (_root, _args, { services, tally: { actionId } }) =>
      actionId === undefined ? null : actionById(services.cache.reads(), actionId),
  },
  Action: {
    at: ({ at }) => new Date(at),
    undoneAt: ({ undoneAt }) => (undoneAt === null ? null : new Date(undoneAt)),
    async latest({ latest, page }, _args, { reads }) {
      const search = { ids: page.ids, limit: page.ids.length };
      page.revisions ??= reads.uncached(async (db) => inOnePage(await findRevisions(db, search)));
      return (await page.revisions).filter(({ id }) => latest.includes(String(id)));
    },
    fields: ({ columns }) => [...new Set(columns.map(fieldOf))].sort(),
    categories: ({ categories }, _args, { services }) =>
      categories.map((effect) => ({
        categoryId: services.ids.encode('category', effect.id),
        name: String((effect.after ?? effect.before)?.name),
        kind: effect.kind,
        changes: categoryChanges(effect),
      })),
  },
  Revision: {
    id: ({ id }) => String(id),
    shopId: ({ shopId }, _args, { services }) => services.ids.encode('shop', shopId),
    importId: ({ importId }) => importId?.toString() ?? null,
    actionId: ({ actionId }) => actionId?.toString() ?? null,
    undone: ({ undone }) => undone ?? false,
    async changes({ id, page }, _args, context) {
      page.changes ??= changesOf(page.ids, context);
      // It may have been pruned since it was listed.
      const changes = (await page.changes).get(String(id)) ?? [];
      return changes.map((change) => withPublicIds(change, context.services.ids));
    },
  },
  Import: { id: ({ id }) => String(id), actionId: ({ actionId }) => actionId?.toString() ?? null },
} satisfies Resolvers;

const pageHint = { cost: STATEMENT, count: upTo(DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE) };

export const historyHints: Record<string, FieldHint> = {
  'Query.revisions': pageHint,
  'Query.imports': pageHint,
  'Query.actions': pageHint,
  'Query.action': { cost: STATEMENT },
  'Query.authors': { cost: 10 * STATEMENT },
  'Action.latest': { cost: 20, count: 3 },
  'Action.categories': { count: 2 },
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

function checkedField(field: string): string {
  if (columnsOfField(field).length > 0) return field;
  throw badInput(
    `field must be one of UpdateShopInput, such as "name" or "categoryIds", but got ${quote(field)}.`,
  );
}

function given(value: string | null | undefined, parse: (value: string) => string): string | undefined {
  return typeof value === 'string' ? parse(value) : undefined;
}

function inOnePage(found: Revision[], size?: number): ListedRevision[] {
  const page = { ids: found.slice(0, size).map(({ id }) => id) };
  return found.map((revision) => ({ ...revision, page }));
}

async function actionsOf(reads: Reads, search: ActionSearch): Promise<ListedAction[]> {
  const found = await reads.uncached((db) => findActions(db, search));
  const page = { ids: found.flatMap(({ latest }) => latest) };
  return found.map((action) => ({ ...action, page }));
}

async function actionById(reads: Reads, id: string): Promise<ListedAction | null> {
  return (await actionsOf(reads, { id, limit: 1 }))[0] ?? null;
}

function categoryChanges({ before, after }: CategoryEffect): FieldChange[] {
  return ['name', 'icon', 'sort']
    .map((field) => ({ field, before: before?.[field] ?? null, after: after?.[field] ?? null }))
    .filter((change) => change.before !== change.after);
}

type Listed = 'action' | 'revision';

/** `found` has one more than `size` if another page follows. */
function connection<Node extends { id: string | bigint }>(
  listed: Listed,
  found: Node[],
  size: number,
  before: string | undefined,
): { edges: { node: Node; cursor: string }[]; pageInfo: PageInfo } {
  const edges = found
    .slice(0, size)
    .map((node) => ({ node, cursor: Buffer.from(`${listed} ${node.id}`).toString('base64url') }));
  const pageInfo = {
    hasNextPage: found.length > size,
    hasPreviousPage: before !== undefined,
    startCursor: edges[0]?.cursor ?? null,
    endCursor: edges.at(-1)?.cursor ?? null,
  };
  return { edges, pageInfo };
}

function decodeCursor(listed: Listed, cursor: string): string {
  const [word, id = ''] = Buffer.from(cursor.slice(0, 64), 'base64url').toString().split(' ');
  if (word === listed && isId(id)) return id;
  throw badInput(`after must be a cursor from an earlier page of ${listed}s.`);
}
