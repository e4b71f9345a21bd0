import { z } from 'zod';
import { badInput, quote } from '../../base/errors.js';
import { check, shopFields } from '../../catalog/validation.js';
import type { ExportOptions } from '../../transfer/export.js';
import type { ImportOptions } from '../../transfer/plan.js';

const NAME_LENGTH = 255;

const text = z.string().optional();
const oneOf = <const T extends string>(...values: T[]): z.ZodType<T | undefined> =>
  z.enum(values, `must be ${values.join(' or ')}`).optional();
/** Its name alone means true. */
const flag = z
  .stringbool({ truthy: ['', 'true'], falsy: ['false'], error: 'must be true or false' })
  .optional();

const importParameters = z.object({
  name: z.string().transform(fileNameIn).optional(),
  source: text,
  map: text,
  encoding: text,
  sheet: text,
  list: text,
  coordinates: oneOf('lat,lon', 'lon,lat'),
  forget: flag,
  restore: flag,
  prune: flag,
  force: flag,
  keepIds: flag,
  newSource: flag,
  deletions: text,
});

const exportParameters = z.object({
  format: oneOf('csv', 'jsonl', 'geojson'),
  source: shopFields.source.optional(),
  categories: flag,
  bom: flag,
});

export function importOptionsIn(query: URLSearchParams): ImportOptions {
  const { name, ...options } = read(importParameters, query);
  // A default would let two unrelated files overwrite each other's shops.
  if (!name && options.source === undefined)
    throw badInput("Give the file's name, as in ?name=shops.csv, or the source that its shops belong to.");
  return { ...options, name: name || 'upload', map: query.getAll('map') };
}

export function exportOptionsIn(query: URLSearchParams): ExportOptions {
  const { format = 'csv', ...options } = read(exportParameters, query);
  return { ...options, format };
}

export function idIn(query: URLSearchParams): string {
  return read(z.object({ id: text }), query).id ?? '';
}

/** A misspelt parameter is refused, since the work would be done without it. */
function read<T>(schema: z.ZodType<T> & { shape: object }, query: URLSearchParams): T {
  const known = Object.keys(schema.shape);
  for (const name of query.keys()) {
    if (!known.includes(name))
      throw badInput(`There is no parameter ${quote(name)} here. There are ${known.join(', ')}.`);
    if (name !== 'map' && query.getAll(name).length > 1) throw badInput(`${name} is given more than once.`);
  }
  return check(schema, Object.fromEntries(query));
}

/** It is only ever shown, and never opened. So it loses its folders, and what could steer a terminal or reverse text. */
function fileNameIn(given: string): string {
  const name = given.split(/[/\\]/).at(-1) ?? '';
  return [...name.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '').trim()].slice(0, NAME_LENGTH).join('');
}
