import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { type Entry, openPromise } from 'yauzl';
import { badInput, overLimit, quote } from '../../base/errors.js';
import { OptionError } from '../report.js';
import type { OnProgress } from './record-file.js';

/** On macOS, all who open a path in /dev/fd share one position. */
const FROM_START = { start: 0 };
const MB = 2 ** 20;
/** Far more than shop data packs by. A small file may expand further. */
const MAX_EXPANSION = 200;
const ALWAYS_ALLOWED_BYTES = 32 * MB;
/** A workbook's texts are held in memory. */
const MAX_ZIP_BYTES = 300 * MB;

/** Reads some bytes from their start. */
export type Bytes = (onProgress?: OnProgress) => Chunks;
type Chunks = AsyncIterable<Buffer>;

export function fileBytes(path: string, size: number): Bytes {
  return (onProgress) => counted(createReadStream(path, FROM_START), size, onProgress);
}

/** Unpacks once to measure, which is far quicker than finding out while reading records. */
export async function gunzippedBytes(path: string, packedSize: number, maxBytes: number): Promise<Bytes> {
  // An error destroys the last stream, and so comes out of the loop over it.
  const open = (): Readable =>
    pipeline(createReadStream(path, FROM_START), createGunzip({ chunkSize: 2 ** 16 }), () => {});
  let size = 0;
  for await (const chunk of unpacking(open())) {
    size += chunk.length;
    checkExpansion(size, packedSize, maxBytes);
  }
  return (onProgress) => counted(open(), size, onProgress);
}

/** The files in a zip archive, by their names in small letters. */
export type Archive = Map<string, Bytes>;

/** yauzl holds each to the size that it declares. */
export async function unzippedBytes(path: string, packedSize: number, maxBytes: number): Promise<Archive> {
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
    files.set(entry.fileName.toLowerCase(), (onProgress) =>
      counted(unpacking(unzip(entry)), entry.uncompressedSize, onProgress),
    );
  }
  return files;
}

function checkExpansion(size: number, packedSize: number, atMost: number): void {
  const limit = Math.min(Math.max(packedSize * MAX_EXPANSION, ALWAYS_ALLOWED_BYTES), atMost);
  const most = `${Math.floor(limit / MB)} MB, the limit for one of its size`;
  if (size > limit)
    throw overLimit('expansion', `The file expands to more than ${most}. Unpack it, or save it as CSV.`);
}

async function* unpacking<T>(source: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* source;
  } catch (error) {
    throw badInput(`The compressed file is damaged or cut off: ${(error as Error).message}`);
  }
}

async function* counted(chunks: Chunks, size: number, onProgress?: OnProgress): Chunks {
  let done = 0;
  for await (const chunk of chunks) {
    done += chunk.length;
    onProgress?.(done / size);
    yield chunk;
  }
}

/** Reads a text from its start, in pieces. */
export type Text = (onProgress?: OnProgress) => Pieces;
export type Pieces = AsyncIterable<string>;

/** A byte-order mark outranks `encoding`. */
export function textOf(bytes: Bytes, encoding: string = 'utf-8'): Text {
  return async function* (onProgress) {
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    try {
      for await (const chunk of bytes(onProgress)) {
        // UTF-16 with no byte-order mark is valid UTF-8, in which every other character is NUL.
        if (!decoder && encoding === 'utf-8' && /^\0?([^\0]\0){2}/.test(chunk.toString('latin1', 0, 5)))
          throw new TypeError();
        decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? encoding, { fatal: true });
        yield decoder.decode(chunk, { stream: true });
      }
      if (decoder) yield decoder.decode();
    } catch (error) {
      if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
      const fact =
        error instanceof TypeError
          ? `The file is not ${encoding.toUpperCase()} text.`
          : `The encoding ${quote(encoding)} is unknown.`;
      const advice = 'Name its encoding with --encoding, such as windows-1252, utf-16le, gbk or shift_jis.';
      throw new OptionError({ fact, option: 'encoding', advice });
    }
  };
}
