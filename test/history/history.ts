import { undoImportStep } from '../../src/catalog/history/undo-import.js';
import { withConnection } from '../../src/db/database.js';
import { connectPostgres } from '../../src/db/postgres.js';

const REVISIONS = `query ($shopId: ID, $importId: ID, $first: Int, $after: String) {
  revisions(shopId: $shopId, importId: $importId, first: $first, after: $after) {
    edges { node { id shopId shopName kind at author importId changes { field before after } } }
    pageInfo { hasNextPage endCursor }
  }
}`;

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

/** Undoes an import with a transaction for each step, and adds up the steps. */
export function undoImport(url, id, size = 3) {
  return withConnection(connectPostgres(url), async (db) => {
    const total = { removed: 0, reverted: 0, restored: 0, kept: [] };
    for (;;) {
      const step = await db.transaction((tx) => undoImportStep(tx, String(id), { author: 'Undoer', size }));
      for (const count of ['removed', 'reverted', 'restored']) total[count] += step[count];
      total.kept.unshift(...step.kept.map(({ name }) => name).reverse());
      if (step.done) return total;
    }
  });
}

/** Resolves once a statement waits for a lock. */
export const isBlocked = async (sql) =>
  (
    await sql`select from pg_locks join pg_stat_activity using (pid) where datname = current_database() and not granted`
  ).length > 0;
