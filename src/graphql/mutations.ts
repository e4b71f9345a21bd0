import { BreakwaterError } from '../base/errors.js';
import { Editor } from '../catalog/editor.js';
import type { ShopInput } from '../catalog/inputs.js';
import type { Context, Services } from './context.js';
import type { MutationResolvers, UpdateShopInput } from './generated.js';
import type { PublicIds } from './public-ids.js';

/** `access.ts` keeps all of these from anyone but an admin. */
export const mutations: MutationResolvers = {
  createShop: (_root, { input }, context) =>
    write(context, (editor, { ids }) => editor.createShop(decoded(input, ids))),

  updateShop: (_root, { id, input, expectedVersion }, context) =>
    write(context, (editor, { ids }) =>
      editor.updateShop(ids.decode('shop', id), decoded(input, ids), expectedVersion),
    ),

  deleteShop: (_root, { id, expectedVersion }, context) =>
    write(context, (editor, { ids }) => editor.deleteShop(ids.decode('shop', id), expectedVersion)).then(
      () => id,
    ),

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
};

async function write<T>(
  context: Context,
  work: (editor: Editor, services: Services) => Promise<T>,
): Promise<T> {
  const { services } = context;
  context.budget.beginWrite();
  try {
    const result = await work(new Editor(services.catalog, context.deadline), services);
    context.tally.wrote = true;
    return result;
  } catch (error) {
    if (error instanceof BreakwaterError && error.code === 'OUTCOME_UNKNOWN') context.tally.wrote = true;
    throw error;
  }
}

function decoded(input: UpdateShopInput, ids: PublicIds): ShopInput {
  if (!input.categoryIds) return input;
  return { ...input, categoryIds: input.categoryIds.map((id) => ids.decode('category', id)) };
}
