import { open } from 'node:fs/promises';
import { badInput, quote } from '../../base/errors.js';
import { type Bytes, fileBytes, gunzippedBytes, unzippedBytes } from './bytes.js';
import { openCsv } from './csv.js';
import { looksLikeJson, openJson } from './json.js';
import { openKml } from './kml.js';
import { isOverpass, withOverpassGeometry } from './overpass.js';
import type { Judge, RecordFile } from './record-file.js';
import { headOf, textOf } from './text.js';
import { openXlsx } from './xlsx.js';

const ZIP = '504b0304';
const GZIP = '1f8b';
const OLD_EXCEL = 'd0cf11e0';
const DATA_FILE = /^(?!__MACOSX\/).*\.(kml|[ct]sv|(geo|nd)?jsonl?)$/i;

export interface FileOptions {
  encoding?: string | undefined;
  sheet?: string | undefined;
  /** The keys that lead to a JSON file's records, between dots. */
  list?: string | undefined;
  /** The most that a compressed file may expand to, if that is less than its size allows. */
  maxExpandedBytes?: number | undefined;
}

/** Judges the format by the content, because names mislead. */
export async function openRecordFile(path: string, options: FileOptions, judge: Judge): Promise<RecordFile> {
  const { size, signature } = await inspect(path);
  const { maxExpandedBytes = Number.POSITIVE_INFINITY } = options;
  if (signature === OLD_EXCEL)
    throw badInput('The file is an old .xls or a password-protected workbook. Save it as xlsx or CSV.');
  if (signature.startsWith(GZIP))
    return openText(await gunzippedBytes(path, size, maxExpandedBytes), options, judge);
  if (signature !== ZIP) return openText(fileBytes(path, size), options, judge);

  const files = await unzippedBytes(path, size, maxExpandedBytes);
  if (files.has('xl/workbook.xml')) return openXlsx(files, options.sheet, judge);
  const [only, ...others] = [...files].filter(([name]) => DATA_FILE.test(name));
  if (only && others.length === 0) return openText(only[1], options, judge);
  const names = [...files.keys()].slice(0, 10).map(quote).join(', ');
  throw badInput(
    `The file is a zip archive, but not an xlsx workbook nor one file of shops. It holds ${names}.`,
  );
}

async function openText(bytes: Bytes, { encoding, list }: FileOptions, judge: Judge): Promise<RecordFile> {
  const text = textOf(bytes, encoding);
  const head = await headOf(text);
  if (head.trim() === '') throw badInput('The file is empty.');
  if (looksLikeJson(head)) {
    const file = await openJson(text, head, list, judge);
    return isOverpass(file) ? withOverpassGeometry(file) : file;
  }
  if (looksLikeJson(head.replace(/^(\s*(\/\/|\/\*|#|```).*\r?\n)+/, '')))
    throw badInput('The file is JSON with a comment or a code fence before it. Remove those lines.');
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
      throw badInput(`${path} is not a regular file. A pipe will not do, since it is read more than once.`);
    const { buffer } = await handle.read(Buffer.alloc(4), 0, 4, 0);
    return { size: stats.size, signature: buffer.toString('hex') };
  } finally {
    await handle.close();
  }
}
