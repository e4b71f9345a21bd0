import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { type Entry, openPromise } from 'yauzl';
import { badInput, overLimit } from '../../base/errors.js';
import type { OnProgress } from './record-file.js';

const MB = 2 ** 20;
/** Far more than shop data packs by. A small file may expand further. */
const MAX_EXPANSION = 200;
const ALWAYS_ALLOWED_BYTES = 32 * MB;
/** A workbook's texts are held in memory. */
const MAX_ZIP_BYTES = 300 * MB;

/** Reads some bytes from their start. */
export type Bytes = (onProgress?: OnProgress) => AsyncIterable<Buffer>;

export function fileBytes(path: string, size: number): Bytes {
  return (onProgress) => counted(fromStart(path), size, onProgress);
}

/** Unpacks once to measure, which is far quicker than finding out while reading records. */
export async function gunzippedBytes(path: string, packedSize: number, maxBytes: number): Promise<Bytes> {
  // An error destroys the last stream, and so comes out of the loop over it.
  const open = (): Readable => pipeline(fromStart(path), createGunzip({ chunkSize: 2 ** 16 }), () => {});
  let size = 0;
  for await (const chunk of unpacking(open())) {
    size += chunk.length;
    checkExpansion(size, packedSize, maxBytes);
  }
  return (onProgress) => counted(open(), size, onProgress);
}

/** The files in a zip archive, by name. yauzl holds each to the size that it declares. */
export async function unzippedBytes(
  path: string,
  packedSize: number,
  maxBytes: number,
): Promise<Map<string, Bytes>> {
  const files = new Map<string, Bytes>();
  async function* unzip(entry: Entry): AsyncGenerator<Buffer> {
    const zip = await openPromise(path, { autoClose: false });
    try {
      yield* await zip.openReadStreamPromise(entry);
    } finally {
      zip.close();
    }
  }
  async function* entries(): AsyncGenerator<Entry> {
    yield* (await openPromise(path)).eachEntry();
  }

  let size = 0;
  for await (const entry of unpacking(entries())) {
    size += entry.uncompressedSize;
    checkExpansion(size, packedSize, Math.min(maxBytes, MAX_ZIP_BYTES));
    files.set(entry.fileName, (onProgress) =>
      counted(unpacking(unzip(entry)), entry.uncompressedSize, onProgress),
    );
  }
  return files;
}

/** On macOS, all who open a path in /dev/fd share one position. */
function fromStart(path: string): Readable {
  return createReadStream(path, { start: 0 });
}

function checkExpansion(size: number, packedSize: number, atMost: number): void {
  const limit = Math.min(Math.max(packedSize * MAX_EXPANSION, ALWAYS_ALLOWED_BYTES), atMost);
  if (size <= limit) return;
  throw overLimit(
    'expansion',
    `The file expands to more than ${Math.floor(limit / MB)} MB, the limit for one of its size. Unpack it, or save it as CSV.`,
  );
}

async function* unpacking<T>(source: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* source;
  } catch (error) {
    throw badInput(`The compressed file is damaged or cut off: ${(error as Error).message}`);
  }
}

async function* counted(
  chunks: AsyncIterable<Buffer>,
  size: number,
  onProgress?: OnProgress,
): AsyncGenerator<Buffer> {
  let done = 0;
  for await (const chunk of chunks) {
    done += chunk.length;
    onProgress?.(done / size);
    yield chunk;
  }
}
