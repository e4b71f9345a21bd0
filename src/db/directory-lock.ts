import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdir, rm, symlink } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { BreakwaterError } from '../base/errors.js';

/**
 * Claims a directory by listening on a socket in it, then looks for other claims. Of two
 * racers at least one sees the other. Unlike a pid file, a claim dies with its process.
 */
export async function lockDirectory(directory: string): Promise<() => Promise<void>> {
  const claim = `${randomBytes(6).toString('hex')}.lock`;
  // A socket's path may be only about 100 bytes long, and the directory's may be longer.
  const shortcut = join(tmpdir(), claim);
  const server = createServer((socket) => socket.destroy()).unref();
  const unlock = async (): Promise<void> => {
    server.close();
    await rm(join(directory, claim), { force: true });
  };

  await symlink(resolve(directory), shortcut);
  try {
    await once(server.listen(join(shortcut, claim)), 'listening');
    for (const other of await readdir(directory)) {
      if (other === claim || !/^[0-9a-f]{12}\.lock$/.test(other)) continue;
      if (await isListening(join(shortcut, other))) {
        await unlock();
        throw new BreakwaterError(
          'CONFLICT',
          `Another Breakwater process is using the embedded database in ${directory}. ` +
            'Stop it first, or set DATABASE_URL to a Postgres server, which many processes can share.',
        );
      }
      await rm(join(directory, other), { force: true });
    }
  } finally {
    await rm(shortcut);
  }
  return unlock;
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT'].includes((error as NodeJS.ErrnoException).code ?? '');
  } finally {
    socket.destroy();
  }
}
