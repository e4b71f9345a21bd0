import { existsSync, renameSync, rmSync } from 'node:fs';
import { PGlite } from '@electric-sql/pglite';
import { cube } from '@electric-sql/pglite/contrib/cube';
import { pg_trgm } from '@electric-sql/pglite/contrib/pg_trgm';
import { unaccent } from '@electric-sql/pglite/contrib/unaccent';
import { FIXED_SETTINGS } from '../session-settings.js';
import { FLUSHING_START_PARAMS, FlushingFs, flushName, flushTree } from './flush.js';

const extensions = { cube, pg_trgm, unaccent };

/** Starts Postgres on the files at `path`, which it creates if need be. `onLog` hears each line of its log. */
export async function openCluster(path: string, onLog: (line: string) => void): Promise<PGlite> {
  if (!existsSync(path)) await createCluster(path);
  flushName(path);
  const settings = Object.entries(FIXED_SETTINGS).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  return PGlite.create({
    fs: new FlushingFs(path),
    startParams: [...FLUSHING_START_PARAMS, ...settings],
    extensions,
    onStderr(line) {
      onLog(line);
      return false;
    },
  });
}

/** Built aside, flushed and then renamed, so that an interrupted first start leaves nothing half made. */
async function createCluster(path: string): Promise<void> {
  const draft = `${path}.new`;
  rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft, { extensions })).close();
  flushTree(draft);
  renameSync(draft, path);
}
