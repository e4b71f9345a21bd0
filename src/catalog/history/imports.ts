import { and, desc, eq, getTableColumns, not, sql } from 'drizzle-orm';
import type { Db } from '../../db/database.js';
import { keptCount, undoneAt } from './actions.js';
import { type ImportRecord, imports } from './tables.js';

const CHANGED_SHOPS = sql`(${imports.created} + ${imports.updated} + ${imports.deleted} > 0)`;

export interface NewImport {
  source: string;
  file: string;
  /** A key's name. Without one it is the database role. */
  startedBy?: string | undefined;
}

/** Starts the record of an import, and gives its id. All that the transaction writes from here on is that import's. */
export async function beginImport(tx: Db, { source, file, startedBy }: NewImport): Promise<string> {
  const [record] = await tx
    .insert(imports)
    .values({
      source,
      file,
      startedBy: startedBy ?? sql`breakwater.acting_role()`,
      actionId: sql`breakwater.action_id()`,
    })
    .returning({ id: imports.id });
  const id = String(record?.id);
  await joinImport(tx, id);
  return id;
}

/** Makes a later transaction part of the import. */
export async function joinImport(tx: Db, id: string): Promise<void> {
  await tx.execute(sql`select set_config('breakwater.import', id::text, true), set_config('breakwater.action', action_id::text, true),
    set_config('breakwater.author', coalesce(nullif(source, ''), started_by), true) from ${imports} where id = ${id}::bigint`);
}

/** Ends the record, or drops it if the import changed no shop. Returns whether it is kept. */
export async function finishImport(tx: Db, id: string): Promise<boolean> {
  const isIt = eq(imports.id, BigInt(id));
  await tx.delete(imports).where(and(isIt, not(CHANGED_SHOPS)));
  return (await tx.update(imports).set({ finished: true }).where(isIt).returning()).length > 0;
}

/** Newest first. */
export function listImports(db: Db, first: number): Promise<ImportRecord[]> {
  const columns = {
    ...getTableColumns(imports),
    undoneAt: undoneAt(sql`imports.action_id`).mapWith(imports.at),
    keptCount: keptCount(sql`imports.action_id`).mapWith(Number),
  };
  return db.select(columns).from(imports).where(CHANGED_SHOPS).orderBy(desc(imports.id)).limit(first);
}
