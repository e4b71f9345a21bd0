import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';

/** PGlite turns fsync off with -F, and its fdatasync does nothing. */
export const FLUSHING_START_PARAMS: string[] = [
  ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
  ...['-c', 'wal_sync_method=fsync'],
];

/** The part of Emscripten that passes file operations on to Node. */
interface NodeBridge {
  stream_ops: { fsync?(stream: { nfd: number }): number };
  tryFSOperation(operation: () => void): void;
}

/** PGlite's file system with the fsync that it lacks, for files and directories, from before recovery begins. */
export class FlushingFs extends NodeFS {
  override async init(...args: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...args);
    const addFsync = (module: unknown): void => {
      const bridge = (module as { NODEFS: NodeBridge }).NODEFS;
      bridge.stream_ops.fsync = ({ nfd }) => {
        bridge.tryFSOperation(() => fs.fsyncSync(nfd));
        return 0;
      };
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), addFsync] } };
  }
}

export function flushTree(directory: string): void {
  for (const name of fs.readdirSync(directory, { recursive: true, encoding: 'utf8' }))
    flush(join(directory, name));
  flush(directory);
}

/** Makes the name last, and those of the directories above it, which may be as new. */
export function flushName(path: string): void {
  const parent = dirname(path);
  if (parent === path) return;
  try {
    flush(parent);
  } catch (error) {
    // A directory that we may not read, or that cannot be flushed, is not one that we made.
    if (!/^(EACCES|EPERM|EINVAL|EROFS)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
  flushName(parent);
}

function flush(path: string): void {
  const descriptor = fs.openSync(path, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
