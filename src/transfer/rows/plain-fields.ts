import type { z } from 'zod';
import type { Field as Declaration, PlainCell } from '../../catalog/field.js';
import { SHOP_FIELDS } from '../../catalog/shop-fields.js';
import type { Values } from '../files/record-file.js';
import {
  type DecimalMark,
  type Misfit,
  readBoolean,
  readCode,
  readList,
  readNumber,
  readText,
} from './cells.js';
import type { Field } from './column-names.js';
import type { Mapping } from './mapping.js';
import { fitting, type RecordReader } from './record-reader.js';

const CURRENCY_SIGNS: Record<string, string> = { '€': 'EUR', '£': 'GBP' };

interface CellContext {
  readonly mapping: Mapping;
  readonly decimalMark: DecimalMark | undefined;
  /** The fields read so far. */
  readonly fields: Values;
}

/** In the order of reading: the sign of a price counts only if no text has given the currency. */
const READERS: Record<PlainCell, (value: unknown, context: CellContext) => unknown> = {
  text: readText,
  code: readCode,
  addresses: (value) => readList(value, 'addresses'),
  number: (value, { decimalMark }) => readNumber(value, decimalMark),
  rating: (value, { mapping }) => readRating(value, mapping),
  count: (value, { decimalMark }) => readCount(value, decimalMark),
  price: (value, { decimalMark, fields }) => readPrice(value, decimalMark, fields),
  boolean: readBoolean,
};

// `readShopRow` reads those that are named here. The compiler refuses any other that has no reader.
const { source, externalId, categoryIds, latitude, longitude, attributes, ...others } = SHOP_FIELDS;
const declarations: Record<string, Declaration<unknown, z.ZodType, PlainCell>> = others;

const PLAIN_FIELDS = Object.entries(READERS).flatMap(([kind, read]) =>
  Object.entries(declarations)
    .filter(([, { cell }]) => cell === kind)
    .map(([name, { rule }]) => ({ name: name as Field, rule, read })),
);

/** Takes from a record each field that is one cell, if the file has a column for it. */
export function readPlainFields(
  record: RecordReader,
  mapping: Mapping,
  decimalMark: DecimalMark | undefined,
): Values {
  const context: CellContext = { mapping, decimalMark, fields: {} };
  for (const { name, rule, read } of PLAIN_FIELDS) {
    const paths = mapping.fields.get(name);
    if (paths) context.fields[name] = record.take(paths, (value) => fitting(rule, read(value, context)));
  }
  return context.fields;
}

/** hm-dianping stores stars times ten. */
function readRating(value: unknown, { layout, fields }: Mapping): number | Misfit {
  const rating = readNumber(value, 'any');
  const isScore = layout === 'hm-dianping' && /score/i.test(String(fields.get('rating')));
  return isScore && typeof rating === 'number' ? rating / 10 : rating;
}

/** A count has no decimals, so 1,234 and 1.234 are both a thousand and more. Only 1.000 is in doubt. */
function readCount(value: unknown, mark: DecimalMark | undefined): number | Misfit {
  const isGrouped = typeof value === 'string' && /^\s*[1-9]\d{0,2}[.,](?!000)\d{3}\s*$/.test(value);
  return readNumber(isGrouped ? value.replace(/[.,]/, '') : value, mark);
}

/** A sign such as $ could be one of many currencies, and then only the amount is read. */
function readPrice(value: unknown, mark: DecimalMark | undefined, fields: Values): number | Misfit {
  const sign = typeof value === 'string' ? /^\s*(\p{Sc})|(\p{Sc})\s*$/u.exec(value) : null;
  const price = readNumber(sign ? String(value).replace(sign[0], '') : value, mark);
  const currency = CURRENCY_SIGNS[sign?.[0].trim() ?? ''];
  if (currency && typeof price === 'number') fields.currency ??= currency;
  return price;
}
