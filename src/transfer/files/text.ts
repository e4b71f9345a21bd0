// Node's own decoder misreads extended Korean and Big5.
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { quote } from '../../base/errors.js';
import { OptionError } from '../remarks.js';
import type { Bytes } from './bytes.js';
import type { OnProgress } from './record-file.js';

/** Reads a text from its start, in pieces. */
export type Text = (onProgress?: OnProgress) => AsyncIterable<string>;

/** A byte-order mark outranks `encoding`. */
export function textOf(bytes: Bytes, encoding: string = 'utf-8'): Text {
  return async function* (onProgress) {
    let decode: ((chunk?: Buffer) => string) | undefined;
    for await (const chunk of bytes(onProgress)) {
      decode ??= decoderFor(getBOMEncoding(chunk) ?? encoding);
      yield decode(chunk);
    }
    if (decode) yield decode();
  };
}

export async function isUtf8(bytes: Bytes): Promise<boolean> {
  try {
    for await (const piece of textOf(bytes)()) if (isUtf16(piece)) return false;
    return true;
  } catch {
    return false;
  }
}

/** With no byte-order mark it is valid UTF-8, in which every other character is NUL. */
const isUtf16 = (text: string): boolean => /[^\0]\0[^\0]\0/.test(text.slice(0, 8));

/** Enough of the start to tell the format and find the header. */
export async function headOf(text: Text): Promise<string> {
  let head = '';
  for await (const piece of text()) {
    head += piece;
    if (head.length > 200_000) break;
  }
  if (isUtf16(head)) throw notText('utf-8');
  return head;
}

function decoderFor(encoding: string): (chunk?: Buffer) => string {
  let decoder: InstanceType<typeof TextDecoder>;
  try {
    decoder = new TextDecoder(encoding, { fatal: true });
  } catch {
    throw wrongEncoding(`The encoding ${quote(encoding)} is unknown.`);
  }
  return (chunk) => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw notText(encoding);
    }
  };
}

function notText(encoding: string): OptionError {
  return wrongEncoding(`The file is not ${encoding.toUpperCase()} text.`);
}

function wrongEncoding(fact: string): OptionError {
  const advice = 'Name its encoding with --encoding, such as windows-1252, utf-16le, gbk or shift_jis.';
  return new OptionError({ fact, option: 'encoding', advice });
}
