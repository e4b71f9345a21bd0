import { BreakwaterError } from '../base/errors.js';
import type { ChosenShops } from '../catalog/bulk-edits.js';
import { Editor } from '../catalog/editor.js';
import type { ShopInput } from '../catalog/inputs.js';
import type { Viewer } from './access.js';
import type { Context, Services } from './context.js';
import type { MutationResolvers, UpdateShopInput } from './generated.js';
import { checkIdCount } from './limits.js';
import type { PublicIds } from './public-ids.js';

/** `access.ts` says who may run each. */
export const mutations: MutationResolvers = {
  createShop: (_root, { input, idempotencyKey }, context) =>
    write(context, (editor, { ids }) => editor.createShop(decoded(input, ids), idempotencyKey)),

  updateShop: (_root, { id, input, expectedVersion }, context) =>
    write(context, (editor, { ids }) =>
      editor.updateShop(decodedShops([id], ids), decoded(input, ids), expectedVersion),
    ),

  deleteShop: (_root, { id, expectedVersion }, context) =>
    write(context, (editor, { ids }) => editor.deleteShops(decodedShops([id], ids), expectedVersion)).then(
      () => id,
    ),

  updateShops: (_root, { ids: shopIds, input }, context) =>
    write(context, (editor, { ids }) => editor.updateShops(decodedShops(shopIds, ids), decoded(input, ids))),

  deleteShops: (_root, { ids: shopIds }, context) =>
    write(context, (editor, { ids }) => editor.deleteShops(decodedShops(shopIds, ids))).then(() => [
      ...new Set(shopIds),
    ]),

  createCategory: (_root, { input }, context) => write(context, (editor) => editor.createCategory(input)),

  updateCategory: (_root, { id, input }, context) =>
    write(context, (editor, { ids }) => editor.updateCategory(ids.decode('category', id), input)),

  deleteCategory: (_root, { id }, context) =>
    write(context, (editor, { ids }) => editor.deleteCategory(ids.decode('category', id))).then(() => id),

  purgeShop: (_root, { id }, context) =>
    write(context, (_editor, { catalog, ids }) =>
      catalog.shops.purge(ids.decode('shop', id), context.deadline),
    ).then(() => id),

  purgeCache: (_root, _args, context) =>
    write(context, (_editor, { cache }) => cache.purge(context.deadline)).then(() => true),

  liftBan: (_root, { client }, { services }) => services.bans.lift(client),

  createKey: (_root, { name, role }, context) =>
    write(context, (_editor, { keys }) => keys.create(name, role, context.deadline)),

  revokeKey: (_root, { id }, context) =>
    write(context, (_editor, { keys }) => keys.revoke(id, context.deadline)).then(() => id),
};

/** Runs a write for staff, and notes whether it may have committed. */
export async function write<T>(
  context: Context,
  work: (editor: Editor, services: Services) => Promise<T>,
): Promise<T> {
  const { services } = context;
  const editor = new Editor(
    services.catalog,
    services.longWrites,
    (context.viewer as Viewer).name,
    context.deadline,
  );
  context.budget.beginWrite();
  try {
    const result = await work(editor, services);
    context.tally.wrote = true;
    return result;
  } catch (error) {
    if (error instanceof BreakwaterError && error.code === 'OUTCOME_UNKNOWN') context.tally.wrote = true;
    throw error;
  } finally {
    context.tally.actionId = editor.actionId;
  }
}

function decoded(input: UpdateShopInput, ids: PublicIds): ShopInput {
  const result = { ...input };
  for (const name of ['categoryIds', 'addCategoryIds', 'removeCategoryIds'] as const) {
    if (input[name]) result[name] = input[name].map((id) => ids.decode('category', id));
  }
  return result;
}

/** The database's ids, and the public one of each for messages. */
function decodedShops(shopIds: string[], ids: PublicIds): ChosenShops {
  checkIdCount(shopIds);
  return new Map(shopIds.map((id) => [ids.decode('shop', id), id]));
}
