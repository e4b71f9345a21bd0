import { BreakwaterError } from '../base/errors.js';
import type { MaybePromise } from '../base/time.js';
import type { Category, Shop } from '../catalog/tables.js';
import { maySee } from './access.js';
import type { Context } from './context.js';

export function shopById(publicId: string, context: Context): MaybePromise<Shop | null> {
  const { services, reads } = context;
  try {
    const row = services.catalog.shops.get(reads, services.ids.decode('shop', publicId));
    return row instanceof Promise
      ? row.then((loaded) => counted(loaded, publicId, context))
      : counted(row, publicId, context);
  } catch (error) {
    return malformed(error, context);
  }
}

export function categoryById(publicId: string, context: Context): MaybePromise<Category | null> {
  const { services, reads } = context;
  try {
    return services.catalog.categoryIfListed(reads, services.ids.decode('category', publicId));
  } catch (error) {
    return malformed(error, context);
  }
}

/** GraphQL raises a returned error at its own place, which in a list spares the other ids. */
function malformed(error: unknown, { tally }: Context): never {
  if (!(error instanceof BreakwaterError)) throw error;
  tally.malformedIds++;
  return error as never;
}

/** A hidden shop is counted as absent too, so that not even a ban tells the two apart. */
function counted(row: Shop | null, publicId: string, context: Context): Shop | null {
  const shop = row && maySee(row, context) ? row : null;
  if (shop) context.tally.foundIds++;
  else context.tally.absentIds.add(publicId);
  return shop;
}
