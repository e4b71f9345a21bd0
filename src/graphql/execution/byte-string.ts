/**
 * Responses are built from strings that hold one UTF-8 byte per character, and are sent as
 * `latin1`. One accented name would otherwise double the size of a whole response in memory,
 * and every response would be scanned twice: to measure it, and to encode it.
 */
export function toByteString(text: string): string {
  return /[^\0-\x7f]/.test(text) ? Buffer.from(text).toString('latin1') : text;
}

/** V8 keeps joined text as a tree of its pieces, which every later use would walk. */
export function flatten(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString('latin1');
}
