import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Logger } from '../base/log.js';
import type { Database } from './database.js';
import { lockDirectory } from './directory-lock.js';
import { Connection } from './pglite/connection.js';
import { openPool } from './pglite/pool.js';
import { serveChild } from './pglite/remote.js';

/** Postgres inside this process. It has one connection, which every pool shares, and starts with the first statement. */
export async function openEmbedded(directory: string, logger: Logger = console): Promise<Database> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const unlock = await lockDirectory(directory);
  const connection = new Connection(resolve(directory, 'postgres'), logger);
  return {
    embedded: true,
    open: (options) => openPool(connection, options),
    lendTo(child) {
      serveChild(connection, child);
      return 'embedded';
    },
    async close() {
      await connection.close();
      await unlock();
    },
  };
}
