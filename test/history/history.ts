import { Undo } from '../../src/catalog/history/undo.js';
import { withConnection } from '../../src/db/database.js';
import { connectPostgres } from '../../src/db/postgres.js';

const REVISIONS = `query ($shopId: ID, $importId: ID, $first: Int, $after: String) {
  revisions(shopId: $shopId, importId: $importId, first: $first, after: $after) {
    edges { node { id shopId shopName kind at author importId changes { field before after } } }
    pageInfo { hasNextPage endCursor }
  }
}`;

const ACTION = `id author shopCount kinds fields importId file undoes undoneAt keptCount keptCategoryCount
  categories { name kind changes { field before after } }`;

/** What staff do with history, through one node. */
export function staffOf(node) {
  const staff = {
    /** Every page, newest first. Each revision's `changes` are `[before, after]` by field. */
    async revisions(variables = {}, first = 100) {
      const all = [];
      for (let after, more = true; more; ) {
        const { edges, pageInfo } = (await node.must(REVISIONS, { ...variables, first, after })).revisions;
        all.push(...edges.map(({ node: revision }) => ({ ...revision, changes: byField(revision.changes) })));
        [after, more] = [pageInfo.endCursor, pageInfo.hasNextPage];
      }
      return all;
    },
    last: async (shopId) => (await staff.revisions({ shopId }))[0],
    create: async (input) =>
      (await node.must('mutation ($input: CreateShopInput!) { createShop(input: $input) { id } }', { input }))
        .createShop.id,
    update: (id, input) =>
      node.must(
        'mutation ($id: ID!, $input: UpdateShopInput!) { updateShop(id: $id, input: $input) { id } }',
        { id, input },
      ),
    delete: (id) => node.must('mutation ($id: ID!) { deleteShop(id: $id) }', { id }),
    category: async (name) =>
      (await node.must(`mutation { createCategory(input: { name: "${name}" }) { id } }`)).createCategory.id,
    /** Newest first. `filter` is GraphQL. */
    async actions(filter = '') {
      const { actions } = await node.must(
        `{ actions(first: 100 ${filter}) { edges { node { ${ACTION} } } } }`,
      );
      return actions.edges.map((edge) => edge.node);
    },
    lastAction: async () => (await staff.actions())[0],
    /** Gives the counts, or the error. */
    async undo({ id }) {
      const { json } = await node.admin(
        `mutation { undo(actionId: ${id}) { reverted kept keptCategories } }`,
      );
      return json.errors ? { message: json.errors[0].message, ...json.errors[0].extensions } : json.data.undo;
    },
    /** Gives the shop, or the error. */
    async revert({ id }) {
      const { json } = await node.admin(
        'mutation ($id: ID!) { revert(revisionId: $id) { id name version createdAt categories { name } } }',
        { id },
      );
      return json.errors
        ? { message: json.errors[0].message, ...json.errors[0].extensions }
        : json.data.revert;
    },
  };
  return staff;
}

const byField = (changes) =>
  Object.fromEntries(changes.map(({ field, before, after }) => [field, [before, after]]));

/** Undoes with a transaction for each step. */
export function undoInSteps(url, target, size = 3) {
  return withConnection(connectPostgres(url), async (db) => {
    const undo = new Undo(target, 'Undoer');
    while (!(await db.transaction((tx) => undo.step(tx, size))));
    const { removed, reverted, restored, keptShops } = undo.totals;
    return { removed, reverted, restored, kept: keptShops.map(({ name }) => name).reverse() };
  });
}

export const undoImport = (url, id, size) => undoInSteps(url, { importId: String(id) }, size);

export const FORGET_HISTORY = `truncate breakwater.revisions, breakwater.imports, breakwater.action_parts,
  breakwater.action_effects, breakwater.undos, breakwater.deleted_categories restart identity`;

/** Resolves once a statement waits for a lock. */
export const isBlocked = async (sql) =>
  (
    await sql`select from pg_locks join pg_stat_activity using (pid) where datname = current_database() and not granted`
  ).length > 0;
