import { open } from 'node:fs/promises';
import { badInput } from '../../base/errors.js';
import { openCsv } from './csv.js';
import { looksLikeJson, openJson } from './json.js';
import type { HeaderScore, RecordFile } from './record-file.js';
import { readHead } from './text-file.js';

const ZIP = '504b0304';
const OLD_EXCEL = 'd0cf11e0';

export interface FileOptions {
  encoding?: string | undefined;
  sheet?: string | undefined;
}

/** Judges the format by the content, because names mislead. */
export async function openRecordFile(
  path: string,
  { encoding = 'utf-8', sheet }: FileOptions,
  scoreOf: HeaderScore,
): Promise<RecordFile> {
  const { size, signature } = await inspect(path);
  if (signature === OLD_EXCEL)
    throw badInput('The file is an old .xls or a password-protected workbook. Save it as xlsx or CSV.');
  if (signature === ZIP) return (await import('./xlsx.js')).openXlsx(path, size, sheet, scoreOf);

  const file = { path, size, encoding };
  const head = await readHead(file);
  if (head.trim() === '') throw badInput('The file is empty.');
  if (looksLikeJson(head.replace(/^(\s*(\/\/|\/\*|#|```).*\r?\n)+/, '')) && !looksLikeJson(head)) {
    throw badInput('The file is JSON with a comment or a code fence before it. Remove those lines.');
  }
  return looksLikeJson(head) ? openJson(file, head) : openCsv(file, head, scoreOf);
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
