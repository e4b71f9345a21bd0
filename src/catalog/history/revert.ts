import { getTableColumns, type SQL, sql } from 'drizzle-orm';
import { BreakwaterError, quote, taken } from '../../base/errors.js';
import { type Db, rowsOf } from '../../db/database.js';
import { signedBy } from '../author.js';
import { KEEP_DELETED } from '../bulk-edits.js';
import { type Shop, shops } from '../tables.js';
import {
  CHANGED_SINCE,
  existingCategories,
  IS_SAME_SHOP,
  listOf,
  restorableColumns,
  valuesOf,
} from './restore.js';
import { fieldOf, type Revision } from './revisions.js';
import { RECORDED, revisions } from './tables.js';

interface Reverting {
  id: string;
  kind: Revision['kind'];
  columns: string[];
}

/** The shop as a revert left it, or as it was before a revert deleted it. */
export type Reverted = Shop & { isDeleted: boolean };

/** Undoes a revision, or throws. One statement both checks and writes, so no edit can come between. */
export async function revert(db: Db, id: string, author: string): Promise<Reverted[]> {
  const [revision] = await rowsOf<Reverting>(
    db,
    sql`select id::text, kind, array(select jsonb_object_keys(after)) as columns from ${revisions} where id = ${id}::bigint`,
  );
  if (!revision) throw noRevision();
  const { kind } = revision;
  const returning = sql`returning s.*, ${signedBy(author).author}`;
  const statement =
    kind === 'UPDATED' ? takeBack(revision) : kind === 'CREATED' ? remove(id) : await bringBack(db, id);

  const written = db.$with('written', getTableColumns(shops)).as(sql`${statement} ${returning}`);
  // From here on, imports must not take the shop for a deleted one.
  const forgotten = db.$with('forgotten', {}).as(sql`delete from breakwater.deleted_shops d using written w
    where d.id = w.id or (d.source, d.external_id) = (w.source, w.external_id)`);
  const rows = await db
    .with(written, ...(kind === 'DELETED' ? [forgotten] : []))
    .select()
    .from(written);
  if (rows.length === 0) throw await whyNot(db, revision);
  return rows.map((shop) => ({ ...(shop as Shop), isDeleted: kind === 'CREATED' }));
}

const OLD_CATEGORIES = existingCategories(sql`was.category_ids`);
/** The values that an update wrote, and that its shop no longer has. Null if there are none. */
const OVERWRITTEN = sql`breakwater.differences(r.after, to_jsonb(s.*))`;

function takeBack({ id, columns: all }: Reverting): SQL {
  const columns = all.filter((column) => RECORDED.has(column));
  if (columns.length === 0) throw conflict('This revision changed no field that the API knows.');
  const old = valuesOf(columns, { category_ids: OLD_CATEGORIES });
  return sql`update ${shops} s set (${listOf(columns)}) = row(${old})
    from ${revisions} r, jsonb_populate_record(null::${shops}, r.before) was
    where r.id = ${id}::bigint and s.id = r.shop_id and ${IS_SAME_SHOP} and ${OVERWRITTEN} is null
      and row(${listOf(columns, 's.')}) is distinct from row(${old})`;
}

/** The revisions of an edit that this statement has waited for are not in its snapshot, so the version tells of it. */
function remove(id: string): SQL {
  return sql`delete from ${shops} s using ${revisions} r
    where r.id = ${id}::bigint and s.id = r.shop_id and ${IS_SAME_SHOP} and ${CHANGED_SINCE} is null
      and s.version = (select version from ${shops} where id = r.shop_id) and ${KEEP_DELETED}`;
}

async function bringBack(db: Db, id: string): Promise<SQL> {
  const columns = await restorableColumns(db, id);
  const replaced = { category_ids: OLD_CATEGORIES, version: sql`was.version + 1`, updated_at: sql`now()` };
  return sql`insert into ${shops} as s (${listOf(columns)}) overriding system value
    select ${valuesOf(columns, replaced)} from ${revisions} r, jsonb_populate_record(null::${shops}, r.before) was
    where r.id = ${id}::bigint on conflict do nothing`;
}

async function whyNot(db: Db, { id, kind, columns }: Reverting): Promise<BreakwaterError> {
  const [found] = await rowsOf<{ is_there: boolean; changed: string[]; taken_id: string | null }>(
    db,
    sql`select s.id is not null and (r.kind = 'DELETED' or ${IS_SAME_SHOP}) as is_there,
        array(select jsonb_object_keys(${kind === 'UPDATED' ? OVERWRITTEN : CHANGED_SINCE})) as changed,
        (select external_id from ${shops} where (source, external_id) = (r.before ->> 'source', r.before ->> 'external_id')) as taken_id
      from ${revisions} r left join ${shops} s on s.id = r.shop_id where r.id = ${id}::bigint`,
  );
  if (!found) return noRevision();
  if (kind === 'DELETED') {
    if (found.is_there) return conflict('A shop has this id again, so there is nothing to bring back.');
    if (found.taken_id === null) return conflict('Another shop has a value of this one that must be unique.');
    const message = `Another shop of its source now has the externalId ${quote(found.taken_id)}. Change or delete that one first.`;
    return taken('externalId', message);
  }
  if (!found.is_there) return conflict('The shop has been deleted since this revision.');

  const fields = [...new Set(found.changed.map(fieldOf))].sort();
  if (fields.length === 0) {
    const isOfCategories = String(columns) === 'category_ids';
    return conflict(
      isOfCategories ? 'The categories that it took off have been deleted.' : 'The shop has just changed.',
    );
  }
  return new BreakwaterError(
    'CONFLICT',
    `${fields.join(', ')} ${fields.length > 1 ? 'have' : 'has'} changed since this revision. Nothing was changed.`,
    { fields: Object.fromEntries(fields.map((field) => [field, 'It has changed since this revision.'])) },
  );
}

function conflict(reason: string): BreakwaterError {
  return new BreakwaterError('CONFLICT', `${reason} Nothing was changed.`);
}

function noRevision(): BreakwaterError {
  return new BreakwaterError(
    'NOT_FOUND',
    'There is no revision with this id, or it is older than history goes.',
  );
}
