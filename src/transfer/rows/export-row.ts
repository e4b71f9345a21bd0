import { z } from 'zod';
import { statusCalled } from '../../catalog/hours/status.js';
import { count } from '../../catalog/rules.js';
import { fillEmpty } from '../../catalog/shop-fields.js';
import { isId, shopFields } from '../../catalog/validation.js';
import { parseExactJson } from '../files/exact-json.js';
import { isObject, Link, type Path, type Values } from '../files/record-file.js';
import { findColumn } from '../mapping/mapping.js';
import { Misfit, parseArray, readBoolean, readCode, readList, readNumber, unguardFormula } from './cells.js';
import { EXPORT_COLUMNS, type Form } from './export-columns.js';
import { pointOf } from './geometry.js';
import { readAccuracy } from './plain-fields.js';
import { fitting, RecordReader } from './record-reader.js';
import { categoryList, Rejection, type RowReader, TOTALS_LABEL } from './shop-row.js';

/** Plain SQL may have stored text that the API would refuse, and it must come back all the same. */
const anyText = z.string().regex(/^[^\0]*$/, 'must not hold a NUL character');
const textOrNumber = z.union([anyText, z.number()]);
const RULES: Partial<Record<Form, z.ZodType>> = {
  text: textOrNumber,
  names: categoryList,
  addresses: z.array(anyText),
};
const { latitude, longitude, attributes } = shopFields;

const identityRules = {
  id: z.string().refine(isId),
  version: count,
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
};

export interface ExportContext {
  /** Whether values are text with formula guards, as in CSV. */
  readonly guarded: boolean;
  /** Replaces the source that each row names. */
  readonly source: string | undefined;
  readonly keepIds: boolean;
}

/** Reads Breakwater's own exports back exactly, with none of the tidying that other files get. */
export function exportRowReader(columns: readonly Path[], context: ExportContext): RowReader {
  const paths = EXPORT_COLUMNS.flatMap(({ name, form, rule = textOrNumber }) => {
    const path = findColumn(columns, name);
    return path ? [{ name, form, rule: RULES[form] ?? rule, path }] : [];
  });

  return (values) => {
    const record = new RecordReader(values);
    const read: Values = {};
    for (const { name, form, rule, path } of paths) {
      const value = record.at(path) ?? '';
      const parsed = value === '' ? null : fitting(rule, parse(form, value, context.guarded));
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
    if (
      (fields.latitude ?? fields.longitude ?? null) !== null &&
      location.some((half) => half instanceof Misfit)
    ) {
      return reject('its location is incomplete or out of range');
    }
    fillEmpty(fields);

    const added = record.leftOver();
    if (added) fields.attributes = fitting(attributes, { ...(fields.attributes as Values), ...added });
    if (fields.attributes instanceof Misfit) return reject(`its other values ${fields.attributes.reason}`);
    return {
      source: context.source ?? (source as string | null),
      externalId: externalId as string | null,
      fields,
      categories:
        categories === undefined ? undefined : { by: 'name', values: (categories as string[] | null) ?? [] },
      identity,
      misfits: [],
    };
  };
}

function parse(form: Form, value: unknown, guarded: boolean): unknown {
  if (form === 'number') return readNumber(value, 'any');
  if (form === 'boolean') return readBoolean(value);
  if (form === 'status') return statusCalled(String(value)) ?? value;
  if (form === 'accuracy') return readAccuracy(value);
  if (Array.isArray(value) || (isObject(value) && !(value instanceof Link))) return value;
  const text = guarded ? unguardFormula(String(value)) : String(value);
  if (form === 'text') return text;
  if (form !== 'json') return parseArray(text) ?? readList(text, form);
  try {
    return parseExactJson(text);
  } catch {
    return new Misfit('must be a JSON object');
  }
}
