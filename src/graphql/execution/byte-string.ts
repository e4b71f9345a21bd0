/**
 * A response is a string that holds one UTF-8 byte per character, and is sent as
 * `latin1`. One accented name would otherwise double the size of a whole response in memory,
 * and every response would be scanned twice: to measure it, and to encode it.
 */
export function toByteString(text: string): string {
  return /[^\0-\x7f]/.test(text) ? Buffer.from(text).toString('latin1') : text;
}
