import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { BreakwaterError, badInput, overLimit } from '../../base/errors.js';
import { jsonStream, parseExactJson } from './exact-json.js';
import { type FileRecord, isObject, type Path, type RecordFile, type Values } from './record-file.js';
import { readText, type TextFile } from './text-file.js';

const MAX_COLUMNS = 10_000;
const LIST_OF_OBJECTS = String.raw`"\s*:\s*\[\s*[{\]]`;
const USUAL_LIST = new RegExp(
  `"(features|shops|stores|locations|places|records|elements|items|results|rows|data)${LIST_OF_OBJECTS}`,
  'i',
);
const ANY_LIST = new RegExp(String.raw`"([^"\\.]+)${LIST_OF_OBJECTS}`);

export function looksLikeJson(head: string): boolean {
  return /^\s*(\{\s*["}]|\[\s*[{\]])/.test(head);
}

/** JSON has no header, so the file is read once here to learn its columns. */
export async function openJson(file: TextFile, head: string): Promise<RecordFile> {
  // Each of two lines opens an object, and the first does not leave a list open for the second.
  const isLines = /^\s*\{.*[^[,\s]\s*[\r\n]\s*\{/.test(head);
  const records: RecordFile['records'] = (onProgress) => {
    const text = readText(file, onProgress);
    return isLines ? lineRecords(text) : documentRecords(text, head);
  };

  const columns = new Map<string, Path>();
  const collect = (values: Values, parent: Path): void => {
    for (const [key, value] of Object.entries(values)) {
      const path = [...parent, key];
      columns.set(path.join('\0'), path);
      if (isObject(value) && path.length < 3 && key !== 'attributes') collect(value, path);
    }
  };
  for await (const record of records()) {
    if ('values' in record) collect(record.values, []);
    if (columns.size > MAX_COLUMNS)
      throw overLimit('columns', `The records have more than ${MAX_COLUMNS} different keys.`);
  }
  return {
    format: isLines ? 'JSON Lines' : 'JSON',
    isTable: false,
    unit: isLines ? 'line' : 'record',
    columns: [...columns.values()],
    records,
  };
}

async function* lineRecords(text: AsyncIterable<string>): AsyncGenerator<FileRecord> {
  let line = 0;
  for await (const content of createInterface({
    input: Readable.from(text),
    crlfDelay: Number.POSITIVE_INFINITY,
  })) {
    line++;
    if (content.trim() === '') continue;
    let value: unknown;
    try {
      value = parseExactJson(content);
    } catch (error) {
      yield { line, problem: `it is not JSON: ${(error as Error).message}` };
      continue;
    }
    yield toRecord(line, value);
  }
}

async function* documentRecords(text: AsyncIterable<string>, head: string): AsyncGenerator<FileRecord> {
  let line = 0;
  const parsed: FileRecord[] = [];
  const stream = jsonStream({ paths: recordPaths(head), keepStack: false, separator: '' }, ({ value }) => {
    parsed.push(toRecord(++line, value));
  });
  try {
    for await (const piece of text) {
      stream.write(piece);
      yield* parsed.splice(0);
    }
    stream.end();
  } catch (error) {
    if (error instanceof BreakwaterError) throw error;
    throw badInput(`The JSON is broken or cut off after record ${line}: ${(error as Error).message}`);
  }
}

/** The records are the document's own items, those of a list in it, or the document itself. */
function recordPaths(head: string): string[] {
  if (head.trimStart().startsWith('[')) return ['$.*'];
  const list = USUAL_LIST.exec(head) ?? ANY_LIST.exec(head);
  // A name before the list makes this one shop that has a list. GeoJSON names its collection, though.
  const isOneShop =
    !list ||
    (/"name"\s*:/i.test(head.slice(0, list.index)) &&
      !/^(features|shops|stores|locations)$/.test(list[1] ?? ''));
  return [isOneShop ? '$' : `$${'.*'.repeat(Math.max(depthAt(head, list.index) - 1, 0))}.${list[1]}.*`];
}

/** How many objects are open at `index`. */
function depthAt(text: string, index: number): number {
  const structure = text.slice(0, index).replace(/"(?:[^"\\]|\\.)*"/g, '');
  return structure.split('{').length - structure.split('}').length;
}

/** A GeoJSON feature's properties are brought up beside its id and its geometry. */
function toRecord(line: number, value: unknown): FileRecord {
  if (!isObject(value)) return { line, problem: 'it is not a JSON object' };
  if (value.type !== 'Feature' && !('geometry' in value && isObject(value.properties)))
    return { line, values: value };
  const { type: _type, bbox: _bbox, properties, id, ...members } = value;
  const values: Values = { ...members, ...(isObject(properties) && properties), geometry: members.geometry };
  if (id !== undefined && String(id) !== String(values.id)) values['id' in values ? 'feature_id' : 'id'] = id;
  return { line, values };
}
