import { endianness } from 'node:os';

/* A text's UTF-16 code units are read several times faster from a typed array than from a string. */

const IS_LITTLE_ENDIAN = endianness() === 'LE';

export function codesOf(text: string): Uint16Array {
  const bytes = Buffer.from(text, 'utf16le');
  if (!IS_LITTLE_ENDIAN) bytes.swap16();
  return new Uint16Array(bytes.buffer, bytes.byteOffset, text.length);
}

/** It takes one byte a character if it can. */
export function textOfCodes(codes: Uint8Array | Uint16Array): string {
  let bits = 0;
  if (codes instanceof Uint16Array)
    for (let at = 0; at < codes.length && bits <= 0xff; at++) bits |= codes[at] as number;
  const { buffer, byteOffset, byteLength } =
    bits > 0xff || codes instanceof Uint8Array ? codes : new Uint8Array(codes);
  const bytes = Buffer.from(buffer, byteOffset, byteLength);
  if (bits <= 0xff) return bytes.toString('latin1');
  return (IS_LITTLE_ENDIAN ? bytes : Buffer.from(bytes).swap16()).toString('utf16le');
}
