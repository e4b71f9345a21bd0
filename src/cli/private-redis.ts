import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';

export interface PrivateRedis {
  program: string;
  /** A Unix socket that only this user can reach. */
  socket: string;
  stop(): Promise<void>;
}

/** The shell ends the server when its standard input closes, as it does even if this process is killed outright. */
const SUPERVISOR = `
"$0" --port 0 --unixsocket "$1/redis.sock" --dir "$1" --save '' --maxmemory 256mb --maxmemory-policy allkeys-lru &
exec >/dev/null
read -r _; kill -s KILL $!; wait; rm -r "$1"`;

/** Undefined if neither Redis nor Valkey is installed, or if it does not start. */
export async function startPrivateRedis(): Promise<PrivateRedis | undefined> {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const program = ['redis-server', 'valkey-server'].find((name) =>
    folders.some((folder) => existsSync(join(folder, name))),
  );
  if (!program) return undefined;

  const directory = await mkdtemp(join(tmpdir(), 'breakwater-redis-'));
  // Detached, so that Ctrl-C leaves it running while this process drains.
  const shell = spawn('/bin/sh', ['-c', SUPERVISOR, program, directory], {
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  const exited = once(shell, 'exit');
  const redis: PrivateRedis = {
    program,
    socket: join(directory, 'redis.sock'),
    async stop() {
      shell.stdin.end();
      await exited;
    },
  };

  for await (const line of createInterface(shell.stdout)) {
    if (!/ready to accept connections/i.test(line)) continue;
    setImmediate(() => shell.stdout.resume());
    return redis;
  }
  await redis.stop();
  return undefined;
}
