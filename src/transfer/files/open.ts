import { open } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { badInput, quote } from '../../base/errors.js';
import { type Bytes, fileBytes, gunzippedBytes, textOf, unzippedBytes } from './bytes.js';
import { openCsv } from './csv.js';
import { withOverpassGeometry } from './features.js';
import { looksLikeJson, openJson } from './json.js';
import { openKml } from './kml.js';
import type { FileOptions, RecordFile } from './record-file.js';
import { openXlsx } from './xlsx.js';

const ZIP = '504b0304';
const GZIP = '1f8b';
const PICTURE = 'a picture, and not a list of shops';
/** By their first bytes. */
const OTHER_FILES = {
  'an old .xls or a password-protected workbook. Save it as xlsx or CSV': /^d0cf11e0/,
  'a PDF. Ask for the table that it was made from, as xlsx or CSV': /^255044462d/,
  // PNG, JPEG, GIF, WebP, TIFF, BMP, and HEIC or AVIF.
  [PICTURE]:
    /^(89504e47|ffd8ff|474946383[79]61|52494646.{8}57454250|49492a00|4d4d002a|424d.{8}0{8}|.{8}66747970(6865|6176|6d69))/,
};
const DATA_FILE = /^(?!__macosx\/).*\.(kml|[ct]sv|(geo|nd)?jsonl?)$/i;

/** Judges the format by the content, because names mislead. */
export async function openRecordFile(path: string, options: FileOptions): Promise<RecordFile> {
  const { size, signature } = await inspect(path);
  const { maxExpandedBytes: most = Number.POSITIVE_INFINITY } = options;
  for (const [kind, start] of Object.entries(OTHER_FILES))
    if (start.test(signature)) throw badInput(`The file is ${kind}.`);
  if (signature.startsWith(GZIP)) return openText(await gunzippedBytes(path, size, most), options);
  if (!signature.startsWith(ZIP)) return openText(fileBytes(path, size), options);

  const files = await unzippedBytes(path, size, most);
  if (files.has('xl/workbook.xml')) return openXlsx(files, options);
  const [only, ...others] = [...files].filter(([name]) => DATA_FILE.test(name));
  if (only && others.length === 0) return openText(only[1], options);
  const names = [...files.keys()].slice(0, 10).map(quote).join(', ');
  throw badInput(
    `The file is a zip archive, but not an xlsx workbook nor one file of shops. It holds ${names}.`,
  );
}

async function openText(bytes: Bytes, options: FileOptions): Promise<RecordFile> {
  const text = textOf(bytes, options.encoding ?? (await usualEncoding(bytes, options)));
  // Enough of the start to tell the format and find the header.
  let head = '';
  for await (const piece of text()) {
    head += piece;
    if (head.length > 200_000) break;
  }
  if (head.trim() === '') throw badInput('The file is empty.');
  if (looksLikeJson(head)) return withOverpassGeometry(await openJson(text, head, options));
  if (looksLikeJson(head.replace(/^(\s*(\/\/|\/\*|#|```).*\r?\n)+/, '')))
    throw badInput('The file is JSON with a comment or a code fence before it. Remove those lines.');
  if (!/^\s*<(\?xml|!|(\w+:)?kml|html|svg)/i.test(head)) return openCsv(text, head, options.judge);
  if (/<(\w+:)?kml[\s>]/.test(head)) return openKml(text);
  if (/^\s*(<[?!][^>]*>\s*)*<svg/.test(head)) throw badInput(`The file is ${PICTURE}.`);
  throw badInput('The file is XML or a web page. Of such files only KML can be imported.');
}

/** A publisher may have moved on to UTF-8, which most other encodings would misread without a fault. */
async function usualEncoding(bytes: Bytes, { last: { encoding } }: FileOptions): Promise<string | undefined> {
  const isUtf8 =
    encoding &&
    (await finished(Readable.from(textOf(bytes)()).resume()).then(
      () => true,
      () => false,
    ));
  return isUtf8 ? undefined : encoding;
}

async function inspect(path: string): Promise<{ size: number; signature: string }> {
  const handle = await open(path).catch((error: Error) => {
    throw badInput(`Cannot open the file: ${error.message}`);
  });
  try {
    const stats = await handle.stat();
    if (!stats.isFile())
      throw badInput(`${path} is not a regular file. For a pipe, give - and send it to standard input.`);
    const { buffer } = await handle.read(Buffer.alloc(12), 0, 12, 0);
    return { size: stats.size, signature: buffer.toString('hex') };
  } finally {
    await handle.close();
  }
}
