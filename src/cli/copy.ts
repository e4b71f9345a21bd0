import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { badInput } from '../base/errors.js';
import { copyCatalog } from '../transfer/copy.js';
import { withDatabase } from './database.js';
import type { Settings } from './settings.js';

export async function copy(settings: Settings): Promise<void> {
  if (!settings.DATABASE_URL) throw badInput('Set DATABASE_URL to the Postgres database to copy into.');
  // Opening it would make an empty one.
  if (!existsSync(join(settings.DATA_DIR, 'postgres')))
    throw badInput(`There is no embedded database in DATA_DIR, which is ${settings.DATA_DIR}.`);
  const { shops, categories } = await withDatabase({ ...settings, DATABASE_URL: undefined }, (embedded) =>
    withDatabase(settings, (server) => copyCatalog(embedded, server)),
  );
  process.stdout.write(
    `Copied ${shops} shops and ${categories} categories, with their ids and the record of edits and deletions.\n` +
      'The embedded database is as it was. Set ADMIN_TOKEN before you serve from Postgres.\n',
  );
}
