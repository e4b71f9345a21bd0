import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Nobody else can read it, and the system removes it when it is closed, even by the death of this process. */
export async function namelessFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `breakwater-${randomUUID()}`);
  const file = await open(path, 'wx+', 0o600);
  await unlink(path);
  return file;
}
