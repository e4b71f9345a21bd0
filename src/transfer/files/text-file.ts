import { createReadStream } from 'node:fs';
import { type BreakwaterError, badInput, quote } from '../../base/errors.js';

export interface TextFile {
  readonly path: string;
  readonly size: number;
  readonly encoding: string;
}

export async function* readText(
  file: TextFile,
  onProgress?: (fraction: number) => void,
): AsyncGenerator<string> {
  const decode = decoderFor(file.encoding);
  let bytes = 0;
  for await (const chunk of createReadStream(file.path) as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    onProgress?.(bytes / file.size);
    yield decode(chunk);
  }
  yield decode();
}

/** Enough of the start to tell the format and find the header. */
export async function readHead(file: TextFile): Promise<string> {
  let head = '';
  for await (const text of readText(file)) {
    head += text;
    if (head.length > 200_000) break;
  }
  // UTF-16 with no byte-order mark is valid UTF-8, in which every other character is NUL.
  if (/\0.\0.\0/s.test(head.slice(0, 8))) throw notText(file.encoding);
  return head;
}

function decoderFor(encoding: string): (chunk?: Buffer) => string {
  let decoder: InstanceType<typeof TextDecoder>;
  try {
    decoder = new TextDecoder(encoding, { fatal: true });
  } catch {
    throw badInput(
      `--encoding ${quote(encoding)} is unknown. Examples are windows-1252, utf-16le, gbk and shift_jis.`,
    );
  }
  return (chunk) => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw notText(encoding);
    }
  };
}

function notText(encoding: string): BreakwaterError {
  return badInput(
    `The file is not ${encoding.toUpperCase()} text. Name its encoding with --encoding, such as windows-1252, utf-16le or gbk.`,
  );
}
