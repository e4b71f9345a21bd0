import type { z } from 'zod';
import type { Field as Declaration, PlainCell } from '../../catalog/field.js';
import { type Cell, hoursOf, statusOf } from '../../catalog/hours/import/cells.js';
import { SHOP_FIELDS } from '../../catalog/shop-fields.js';
import type { Values } from '../files/record-file.js';
import type { Field } from '../mapping/column-names.js';
import { meansShown } from '../mapping/header-words.js';
import type { Mapping } from '../mapping/mapping.js';
import {
  type DecimalMark,
  joinLists,
  type Misfit,
  readBoolean,
  readCode,
  readList,
  readNumber,
  readRating,
  readText,
  readUrl,
} from './cells.js';
import { fitting, type Join, type RecordReader } from './record-reader.js';

const CURRENCY_SIGNS: Record<string, string> = { '€': 'EUR', '£': 'GBP' };

interface CellContext {
  readonly mapping: Mapping;
  readonly decimalMark: DecimalMark | undefined;
  /** The fields read so far. */
  readonly fields: Values;
  /** Those of the field being read. */
  cells(): Cell[];
}

/** In the order of reading: the sign of a price counts only if no text has given the currency. */
const READERS: Record<PlainCell, (value: unknown, context: CellContext) => unknown> = {
  text: readText,
  code: readCode,
  url: readUrl,
  hours: (_, { cells }) => {
    const hours = hoursOf(cells());
    return hours === null ? null : readText(hours);
  },
  addresses: (value) => readList(value, 'addresses'),
  number: (value, { decimalMark }) => readNumber(value, decimalMark),
  rating: (value, { mapping }) => readScore(value, mapping),
  count: (value, { decimalMark }) => readCount(value, decimalMark),
  price: (value, { decimalMark, fields }) => readPrice(value, decimalMark, fields),
  boolean: (value, { mapping }) => {
    const flag = readBoolean(value);
    return typeof flag === 'boolean' && mapping.fields.get('hidden')?.flat().some(meansShown) ? !flag : flag;
  },
  status: (_, { cells }) => statusOf(cells()),
  accuracy: readAccuracy,
};

// `readShopRow` reads those that are named here. The compiler refuses any other that has no reader.
const { source, externalId, categoryIds, address, latitude, longitude, attributes, ...others } = SHOP_FIELDS;
const declarations: Record<string, Declaration<unknown, z.ZodType, PlainCell>> = others;

/** How several columns give one value, for the kinds of cell that can hold a list. */
const JOINS: Partial<Record<string, Join>> = { addresses: joinLists('addresses'), hours: (values) => values };

/** Gives a function that takes from a record each field that is read alone, if the file has a column for it. */
export function plainFieldReader(
  mapping: Mapping,
  decimalMark: DecimalMark | undefined,
): (record: RecordReader) => Values {
  const mapped = Object.entries(READERS).flatMap(([kind, read]) =>
    Object.entries(declarations)
      .filter(([name, { cell }]) => cell === kind && mapping.fields.has(name as Field))
      .map(([name, { rule }]) => ({
        name,
        rule,
        read,
        join: JOINS[kind],
        origins: mapping.fields.get(name as Field),
      })),
  );
  return (record) => {
    const fields: Values = {};
    for (const { name, rule, read, join, origins } of mapped) {
      const cells = (): Cell[] =>
        record.find(origins)?.map((path) => ({ path, value: record.at(path) })) ?? [];
      const parse = (value: unknown): unknown => {
        const parsed = read(value, { mapping, decimalMark, fields, cells });
        return parsed === null ? null : fitting(rule, parsed);
      };
      fields[name] = record.take(origins, parse, join);
    }
    return fields;
  };
}

export function readAccuracy(value: unknown): unknown {
  const accuracy = String(value).trim().toUpperCase();
  return accuracy === 'GIVEN' ? null : accuracy;
}

function readScore(value: unknown, { layout: { scorePerStar }, fields }: Mapping): number | Misfit {
  const rating = readRating(value);
  const isScore = scorePerStar && /score/i.test(String(fields.get('rating')));
  return isScore && typeof rating === 'number' ? rating / scorePerStar : rating;
}

/** A count has no decimals, so 1,234 and 1.234 are both a thousand and more. Only 1.000 is in doubt. */
function readCount(value: unknown, mark: DecimalMark | undefined): number | Misfit {
  if (typeof value !== 'string') return readNumber(value, mark);
  const figure = value
    .trim()
    .replace(
      /^\((.*)\)$|(?<=\d) ?(reviews?|ratings?|votes?|avis|bewertungen|reseñas|[条件개人]\p{L}*)$/iu,
      '$1',
    );
  return readNumber(
    /^[1-9]\d{0,2}[.,](?!000)\d{3}$/.test(figure) ? figure.replace(/[.,]/, '') : figure,
    mark,
  );
}

/** A sign such as $ could be one of many currencies, and then only the amount is read. */
function readPrice(value: unknown, mark: DecimalMark | undefined, fields: Values): number | Misfit {
  const sign = typeof value === 'string' ? /^\s*(\p{Sc})|(\p{Sc})\s*$/u.exec(value) : null;
  const price = readNumber(sign ? String(value).replace(sign[0], '') : value, mark);
  const currency = CURRENCY_SIGNS[sign?.[0].trim() ?? ''];
  if (currency && typeof price === 'number') fields.currency ??= currency;
  return price;
}
