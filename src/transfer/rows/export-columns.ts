import type { z } from 'zod';
import type { Cell } from '../../catalog/field.js';
import { SHOP_FIELDS } from '../../catalog/shop-fields.js';
import { nameInFiles } from '../mapping/column-names.js';

/** How an export writes a value. `names` and `addresses` are lists. */
export type Form = 'text' | 'number' | 'boolean' | 'names' | 'addresses' | 'json' | 'status' | 'accuracy';

export interface ExportColumn {
  readonly name: string;
  readonly form: Form;
  /** The rule of its field, if it is one. */
  readonly rule?: z.ZodType;
}

const FORMS: Record<Cell, Form> = {
  text: 'text',
  code: 'text',
  url: 'text',
  hours: 'text',
  number: 'number',
  rating: 'number',
  count: 'number',
  price: 'number',
  degrees: 'number',
  boolean: 'boolean',
  names: 'names',
  addresses: 'addresses',
  json: 'json',
  status: 'status',
  accuracy: 'accuracy',
};

const { source, externalId, ...described } = SHOP_FIELDS;

/** The columns of an export of shops, in order. */
export const EXPORT_COLUMNS: readonly ExportColumn[] = [
  { name: 'id', form: 'text' },
  ...Object.entries({ source, externalId, ...described }).map(([name, { cell, rule }]) => ({
    name: nameInFiles(name),
    form: FORMS[cell],
    rule,
  })),
  { name: 'version', form: 'number' },
  { name: 'createdAt', form: 'text' },
  { name: 'updatedAt', form: 'text' },
];
