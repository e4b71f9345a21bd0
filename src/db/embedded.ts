import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { cube } from '@electric-sql/pglite/contrib/cube';
import { pg_trgm } from '@electric-sql/pglite/contrib/pg_trgm';
import { unaccent } from '@electric-sql/pglite/contrib/unaccent';
import { drizzle } from 'drizzle-orm/pglite';
import type { Database } from './database.js';
import { lockDirectory } from './directory-lock.js';

const extensions = { cube, pg_trgm, unaccent };

/** Postgres inside this process. It has one connection, which every pool shares. */
export async function openEmbedded(directory: string): Promise<Database> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const unlock = await lockDirectory(directory);
  const cluster = join(directory, 'postgres');
  if (!existsSync(cluster)) await createCluster(cluster);
  const client = await PGlite.create(cluster, { extensions });
  const db = drizzle(client);

  return {
    embedded: true,
    // Only this process writes, and it reads the log after each write, so nothing needs to listen.
    open: () => ({
      db,
      query: async <Row>(text: string, params?: unknown[]) => (await client.query<Row>(text, params)).rows,
      close: async () => {},
    }),
    async close() {
      await client.close();
      await unlock();
    },
  };
}

/** Built aside and renamed, so that an interrupted first start leaves nothing half made. */
async function createCluster(path: string): Promise<void> {
  const draft = `${path}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft, { extensions })).close();
  await rename(draft, path);
}
