import { open } from 'node:fs/promises';
import { badInput, quote } from '../../base/errors.js';
import type { Reading } from '../summary-types.js';
import { type Bytes, fileBytes, gunzippedBytes, unzippedBytes } from './bytes.js';
import { openCsv } from './csv.js';
import { looksLikeJson, openJson } from './json.js';
import { openKml } from './kml.js';
import { isOverpass, withOverpassGeometry } from './overpass.js';
import type { Judge, RecordFile } from './record-file.js';
import { headOf, isUtf8, textOf } from './text.js';
import { openXlsx } from './xlsx.js';

const ZIP = '504b0304';
const GZIP = '1f8b';
/** By their first bytes. */
const OTHER_FILES = {
  'an old .xls or a password-protected workbook. Save it as xlsx or CSV': /^d0cf11e0/,
  'a PDF. Ask for the table that it was made from, as xlsx or CSV': /^255044462d/,
  // PNG, JPEG, GIF, WebP, TIFF, BMP, and HEIC or AVIF.
  'a picture, and not a list of shops':
    /^(89504e47|ffd8ff|474946383[79]61|52494646.{8}57454250|49492a00|4d4d002a|424d.{8}0{8}|.{8}66747970(6865|6176|6d69))/,
};
const DATA_FILE = /^(?!__MACOSX\/).*\.(kml|[ct]sv|(geo|nd)?jsonl?)$/i;

export interface FileOptions extends Reading {
  /** How the source's last file was read. It holds where it fits this one, and no option says otherwise. */
  last: Reading;
  /** The most that a compressed file may expand to, if that is less than its size allows. */
  maxExpandedBytes?: number | undefined;
}

/** Judges the format by the content, because names mislead. */
export async function openRecordFile(path: string, options: FileOptions, judge: Judge): Promise<RecordFile> {
  const { size, signature } = await inspect(path);
  const { maxExpandedBytes = Number.POSITIVE_INFINITY } = options;
  for (const [kind, start] of Object.entries(OTHER_FILES))
    if (start.test(signature)) throw badInput(`The file is ${kind}.`);
  if (signature.startsWith(GZIP))
    return openText(await gunzippedBytes(path, size, maxExpandedBytes), options, judge);
  if (!signature.startsWith(ZIP)) return openText(fileBytes(path, size), options, judge);

  const files = await unzippedBytes(path, size, maxExpandedBytes);
  const parts = new Map([...files].map(([name, bytes]) => [name.toLowerCase(), bytes]));
  if (parts.has('xl/workbook.xml')) return openXlsx(parts, options, judge);
  const [only, ...others] = [...files].filter(([name]) => DATA_FILE.test(name));
  if (only && others.length === 0) return openText(only[1], options, judge);
  const names = [...files.keys()].slice(0, 10).map(quote).join(', ');
  throw badInput(
    `The file is a zip archive, but not an xlsx workbook nor one file of shops. It holds ${names}.`,
  );
}

async function openText(bytes: Bytes, options: FileOptions, judge: Judge): Promise<RecordFile> {
  const { encoding, last } = options;
  // A publisher may have moved on to UTF-8, which most other encodings would misread without a fault.
  const text = textOf(
    bytes,
    encoding ?? (last.encoding && !(await isUtf8(bytes)) ? last.encoding : undefined),
  );
  const head = await headOf(text);
  if (head.trim() === '') throw badInput('The file is empty.');
  if (looksLikeJson(head)) {
    const file = await openJson(text, head, options, judge);
    return isOverpass(file) ? withOverpassGeometry(file) : file;
  }
  if (looksLikeJson(head.replace(/^(\s*(\/\/|\/\*|#|```).*\r?\n)+/, '')))
    throw badInput('The file is JSON with a comment or a code fence before it. Remove those lines.');
  if (/^\s*(<[?!][^>]*>\s*)*<svg/.test(head))
    throw badInput('The file is a picture, and not a list of shops.');
  if (!/^\s*<(\?xml|!|(\w+:)?kml|html)/i.test(head)) return openCsv(text, head, judge);
  if (/<(\w+:)?kml[\s>]/.test(head)) return openKml(text);
  throw badInput('The file is XML or a web page. Of such files only KML can be imported.');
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
