import type { Column } from '../../../src/transfer/summary-types.js';
import { FIELDS } from '../editor/fields.js';

export type Field = NonNullable<Column['field']>;

/** The form's, and those of what only a file has. */
const LABELS = new Map([
  ...Object.entries(FIELDS).map(([field, { label }]): [string, string] => [field, label]),
  ['categories', 'Categories'],
  ['categoryKeys', 'Category ids'],
  ['street', 'Street'],
  ['houseNumber', 'House number'],
  ['latitude', 'Latitude'],
  ['longitude', 'Longitude'],
]);

export function labelOf(field: string): string {
  return LABELS.get(field) ?? field.replace(/^attributes\./, '');
}
