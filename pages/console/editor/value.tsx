import type { JSX } from 'preact';
import type { Location } from '../../shared/map/geometry.js';
import { useCategoryNames } from '../categories/category-names.js';
import type { Change } from './changes.js';
import { FIELDS, type FieldName } from './fields.js';

export function labelOf({ field, attribute }: Pick<Change, 'field' | 'attribute'>): string {
  return attribute === undefined ? (FIELDS[field as FieldName]?.label ?? field) : `Attribute ${attribute}`;
}

/** One side of a change, in words. */
export function Value({ of: { field }, value }: { of: Change; value: unknown }): JSX.Element {
  const { nameOf } = useCategoryNames();

  function inWords(): string {
    if (value === null || value === undefined) return '';
    if (field === 'categoryIds') return (value as string[]).map(nameOf).join(', ');
    if (field === 'images') return (value as string[]).join('\n');
    if (field === 'location') return `${(value as Location).latitude}, ${(value as Location).longitude}`;
    if (field === 'hidden') return value ? 'Yes' : 'No';
    return typeof value === 'string' ? value : JSON.stringify(value);
  }

  const words = inWords();
  return words ? <bdi class="value">{words}</bdi> : <i class="muted">none</i>;
}
