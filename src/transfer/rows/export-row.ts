import { z } from 'zod';
import type { Cell } from '../../catalog/field.js';
import { statusCalled } from '../../catalog/hours/status.js';
import { count } from '../../catalog/rules.js';
import { fillEmpty, SHOP_FIELDS } from '../../catalog/shop-fields.js';
import { isId, shopFields } from '../../catalog/validation.js';
import { isObject, Link, parseExactJson, type RecordFile, type Values } from '../files/record-file.js';
import { nameInFiles } from '../mapping/column-names.js';
import { findColumn } from '../mapping/mapping.js';
import { Misfit, parseJson, readBoolean, readCode, readList, readNumber, unguardFormula } from './cells.js';
import { readAccuracy } from './plain-fields.js';
import { pointOf } from './position.js';
import { fitting, RecordReader } from './record-reader.js';
import { categoryList, hasValue, Rejection, type RowReader, type ShopRow, TOTALS_LABEL } from './shop-row.js';

const { source: sourceField, externalId: idField, ...described } = SHOP_FIELDS;
const [TEXT, NUMBER] = [{ cell: 'text' }, { cell: 'number' }] as const;
const [NUMBERS, TEXTS] = [/^(number|rating|count|price|degrees)$/, /^(text|code|url|hours)$/];

/** The columns of an export of shops, in order. */
export const EXPORT_COLUMNS = Object.entries<{ cell: Cell; rule?: z.ZodType }>({
  ...{ id: TEXT, source: sourceField, externalId: idField, ...described },
  ...{ version: NUMBER, createdAt: TEXT, updatedAt: TEXT },
}).map(([field, { cell, rule }]) => ({ name: nameInFiles(field), cell, rule }));

/** Plain SQL may have stored text that the API would refuse, and it must come back all the same. */
const anyText = z.string().regex(/^[^\0]*$/, 'must not hold a NUL character');
const textOrNumber = z.union([anyText, z.number()]);
const LIST_RULES: Partial<Record<Cell, z.ZodType>> = { names: categoryList, addresses: z.array(anyText) };
const { latitude, longitude, attributes } = shopFields;

const identityRules = {
  id: z.string().refine(isId),
  version: count,
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
};

/** Reads Breakwater's own exports back exactly, with none of the tidying that other files get. A source that is given replaces each row's. */
export function exportRowReader(
  file: RecordFile,
  context: { source?: string; keepIds?: boolean },
): RowReader {
  const paths = EXPORT_COLUMNS.flatMap(({ name, cell, rule = textOrNumber }) => {
    const path = findColumn(file.columns, name);
    return path
      ? [{ name, cell, rule: TEXTS.test(cell) ? textOrNumber : (LIST_RULES[cell] ?? rule), path }]
      : [];
  });

  return (values) => {
    const record = new RecordReader(values);
    const read: Values = {};
    for (const { name, cell, rule, path } of paths) {
      const value = record.at(path) ?? '';
      const parsed = value === '' ? null : fitting(rule, parse(cell, value, file.isTable));
      if (parsed instanceof Misfit)
        return new Rejection(`its ${name} ${parsed.reason}`, read.externalId as string | null);
      read[name] = parsed;
      record.remove(path);
    }
    if ('geometry' in values) {
      [read.longitude = null, read.latitude = null] = pointOf(values.geometry) ?? [];
      record.remove(['geometry']);
    }

    const { id, version, createdAt, updatedAt, source, externalId, categories, ...fields } = read;
    const reject = (reason: string): Rejection => new Rejection(reason, externalId as string | null);
    // A shop that is named Total, and typed in as a new row, has no figure for its id or its version.
    const labels = id || version ? [id, source, externalId, fields.name] : [];
    if (!createdAt && !updatedAt && labels.some((label) => TOTALS_LABEL.test(String(label))))
      return new Rejection('it is a row of totals');
    const identity: Values = { id, version, createdAt, updatedAt };
    for (const [name, rule] of Object.entries(identityRules)) {
      if (!(fitting<unknown>(rule, identity[name]) instanceof Misfit)) continue;
      if (context.keepIds) return reject(`its ${name} is not as it was exported`);
      delete identity[name];
    }
    if (!id) identity.id = null;
    // Nothing would find its shop, which would then be added again.
    if (id && !identity.id && readCode(externalId ?? '') instanceof Misfit)
      return reject('its id and its externalId have lost digits in a spreadsheet');
    const location = [fitting(latitude, fields.latitude), fitting(longitude, fields.longitude)];
    if (hasValue(fields.latitude ?? fields.longitude) && location.some((half) => half instanceof Misfit))
      return reject('its location is incomplete or out of range');
    fillEmpty(fields);

    const added = record.leftOver();
    if (added) fields.attributes = fitting(attributes, { ...(fields.attributes as Values), ...added });
    if (fields.attributes instanceof Misfit) return reject(`its other values ${fields.attributes.reason}`);
    const names = categories === undefined ? undefined : ((categories ?? []) as string[]);
    const ids = { source: context.source ?? source, externalId } as Pick<ShopRow, 'source' | 'externalId'>;
    return { ...ids, fields, categories: names && { by: 'name', values: names }, identity, misfits: [] };
  };
}

/** Only a table guards its text against being run as a formula. */
function parse(cell: Cell, value: unknown, guarded: boolean): unknown {
  if (NUMBERS.test(cell)) return readNumber(value, 'any');
  if (cell === 'boolean') return readBoolean(value);
  if (cell === 'status') return statusCalled(String(value)) ?? value;
  if (cell === 'accuracy') return readAccuracy(value);
  if (Array.isArray(value) || (isObject(value) && !(value instanceof Link))) return value;
  const text = guarded ? unguardFormula(String(value)) : String(value);
  if (cell === 'names' || cell === 'addresses')
    return (text[0] === '[' && parseJson(text)) || readList(text, cell);
  if (cell !== 'json') return text;
  try {
    return parseExactJson(text);
  } catch {
    return new Misfit('must be a JSON object');
  }
}
