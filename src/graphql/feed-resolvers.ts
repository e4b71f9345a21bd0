import { hash } from 'node:crypto';
import { BreakwaterError, badInput } from '../base/errors.js';
import { type FeedCursor, readPage } from '../catalog/feed/page.js';
import { cursorExpired, type Stream } from '../catalog/feed/stream.js';
import { between } from '../catalog/rules.js';
import { check } from '../catalog/validation.js';
import { isStaff } from './access.js';
import type { Context } from './context.js';
import { STATEMENT } from './execution/cost.js';
import type { FieldHint } from './execution/hints.js';
import type { QueryChangesArgs, Resolvers } from './generated.js';

const [DEFAULT_CHANGES, MAX_CHANGES] = [100, 1000];
const pageSize = between(1, MAX_CHANGES).nullish();

export const feedResolvers = {
  Query: {
    async changes(_root, { after, first }, context) {
      const { viewer, tokenRefusal, reads, budget } = context;
      if (!viewer) {
        const message = 'This needs a key of any role, sent as "Authorization: Bearer TOKEN".';
        throw tokenRefusal ?? new BreakwaterError('UNAUTHENTICATED', message);
      }
      const count = check(pageSize, first, 'first') ?? DEFAULT_CHANGES;
      const from = typeof after === 'string' ? decodeCursor(after, context) : undefined;
      budget.awaitRows(count);
      const page = await reads.uncached((db) => readPage(db, streamOf(context), from, count));
      return { ...page, cursor: encodeCursor(page.cursor, context) };
    },
  },
  Change: { shopId: ({ shopId }, _args, { services }) => services.ids.encode('shop', shopId) },
} satisfies Resolvers;

export const feedHints: Record<string, FieldHint> = {
  'Query.changes': {
    cost: 5 * STATEMENT,
    count: ({ first }: QueryChangesArgs) => Math.min(Math.max(first ?? DEFAULT_CHANGES, 1), MAX_CHANGES),
  },
  'ChangePage.cursor': { isBesideList: true },
  'ChangePage.hasMore': { isBesideList: true },
};

function streamOf({ viewer }: Context): Stream {
  return isStaff(viewer) ? 'staff' : 'public';
}

/** Stands for all that decides how shops look to this caller. A copy that was made under another is not exact. */
function outlookOf(context: Context): string {
  const { ids, publicAttributes } = context.services;
  const attributes = streamOf(context) === 'public' && publicAttributes.toSorted();
  // No shop has the id 0.
  return hash('sha256', JSON.stringify([attributes, ids.encode('shop', '0')])).slice(0, 8);
}

const CURSOR = /^(\w{8}) (\d{1,15}) (\d{1,4}) (\d{1,15}) ([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}) (\S*)$/;

function encodeCursor({ mark, witness, lastListedId }: FeedCursor, context: Context): string {
  const listed = lastListedId && context.services.ids.encode('shop', lastListedId);
  const parts = [outlookOf(context), mark.position, mark.offset, witness.position, witness.token, listed];
  return Buffer.from(parts.join(' ')).toString('base64url');
}

function decodeCursor(cursor: string, context: Context): FeedCursor {
  const [, outlook, position, offset, witnessed, token, listed] =
    CURSOR.exec(Buffer.from(cursor.slice(0, 200), 'base64url').toString()) ?? [];
  if (!token || Number(position) > Number(witnessed))
    throw badInput('after must be the cursor of an earlier page of changes.');
  if (outlook !== outlookOf(context))
    throw cursorExpired(
      'This cursor was given to another role, or with another ID_SECRET or PUBLIC_ATTRIBUTES.',
    );
  return {
    mark: { position: Number(position), offset: Number(offset) },
    witness: { position: Number(witnessed), token },
    lastListedId: listed ? context.services.ids.decode('shop', listed) : undefined,
  };
}
