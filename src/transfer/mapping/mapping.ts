import { quote } from '../../base/errors.js';
import type { Judge, Path, Values } from '../files/record-file.js';
import { OptionError } from '../remarks.js';
import type { Reading } from '../summary-types.js';
import { FIELDS, type Field, fieldsCalled, type Origin, plainName } from './column-names.js';
import { guessColumns } from './guess.js';
import { meaningsOf, subjectOf } from './header-words.js';
import { LAYOUTS, type Layout } from './layouts.js';

export interface Mapping {
  readonly layout: Layout;
  /** In each record, the first of a field's origins that has a value is used. */
  readonly fields: ReadonlyMap<Field, readonly Origin[]>;
  readonly overrides: Overrides;
}

/** From `--map`. An empty column name leaves the field unmapped. */
export type Overrides = ReadonlyMap<Field, string>;

export class NoNameColumn extends OptionError {}

const INDEX = /(?<=\.)\d+(?=\.|$)/g;
const PLACE_FIELDS: Field[] = ['address', 'street', 'city', 'postalCode', 'latitude', 'location', 'phone'];

export function parseOverrides(options: readonly string[] = []): Overrides {
  return new Map(
    options.map((option) => {
      const [, name = '', column = ''] = /^([^=]*)=(.*)$/s.exec(option) ?? [];
      const field =
        FIELDS.find((each) => plainName(each) === plainName(name)) ?? fieldsCalled(name)[0]?.field;
      if (!field)
        throw new OptionError({
          fact: `A mapping is field=column, but one is ${quote(option)}. The fields are ${FIELDS.join(', ')}.`,
          option: 'map',
        });
      return [field, column.trim()];
    }),
  );
}

/** Adds to those that are given the source's earlier ones, as far as the file has their columns. */
function withEarlier(columns: readonly Path[], given: Overrides, earlier: Overrides): Overrides {
  const found = givenOrigins(columns, earlier, { name: 'plain' });
  return new Map([...[...earlier].filter(([field, name]) => !name || found.has(field)), ...given]);
}

export function judgeWith(named: Overrides, earlier: Overrides): Judge {
  return (columns) => {
    const overrides = withEarlier(columns, named, earlier);
    const given = givenOrigins(columns, overrides, layoutOf(columns));
    const subject = subjectOf(columns);
    const meanings = columns.map((path) =>
      meaningsOf(path, subject).filter(({ field }) => !overrides.has(field)),
    );
    const fields = new Set([...given.keys(), ...meanings.flat().map(({ field }) => field)]);
    // Alone in a row, "No Name" is likelier a shop than a header.
    const isNamed =
      overrides.get('name') === '' ||
      (fields.has('name') && (fields.size > 1 || given.size > 0 || subject.length === 0));
    const recognised = Math.min(fields.size, given.size + meanings.filter((some) => some.length > 0).length);
    return { score: isNamed ? recognised : 0, isPlace: PLACE_FIELDS.some((field) => fields.has(field)) };
  };
}

/** `--map` comes first, then the layout, then guesses from the headers and the first records. */
export function chooseMapping(
  columns: readonly Path[],
  sample: readonly Values[],
  given: Overrides,
  earlier: Overrides,
  guesses: Reading['guesses'] = {},
): Mapping {
  const layout = given.size === 0 && isOfCategories(columns) ? { name: 'categories' } : layoutOf(columns);
  const overrides = withEarlier(columns, given, earlier);
  const fields = givenOrigins(columns, overrides, layout);
  for (const [field, name] of overrides) {
    if (name && !fields.has(field))
      throw new OptionError({
        fact: `The mapping names the column ${quote(name)}, which the file does not have. ${listOf(columns)}`,
        option: 'map',
      });
  }

  // A location or a category that was named outranks one that is guessed.
  const settled = new Set<Field>([...overrides.keys(), ...fields.keys()]);
  if (fields.has('latitude') || fields.has('longitude')) settled.add('location');
  else if (fields.has('location')) settled.add('latitude').add('longitude');
  if (fields.has('categoryKeys')) settled.add('categories');
  const usual = Object.entries(guesses).map(
    ([field, name]) => [field as Field, findColumn(columns, name)] as const,
  );
  guessColumns(fields, settled, columns, sample, new Map(usual));

  if (!fields.has('name') && !overrides.has('name') && columns.length > 0) {
    throw new NoNameColumn({
      fact: "No column looks like the shop's name.",
      option: 'map',
      advice: `Choose one with --map name=COLUMN, or none with --map name=. ${listOf(columns)}`,
    });
  }
  if (fields.has('latitude') !== fields.has('longitude')) {
    fields.delete('latitude');
    fields.delete('longitude');
  }
  return {
    layout,
    overrides,
    fields: new Map(FIELDS.flatMap((field) => (fields.has(field) ? [[field, fields.get(field) ?? []]] : []))),
  };
}

/** The fields that were guessed to come from one column. */
export function guessesIn({ fields, overrides }: Mapping): Reading['guesses'] {
  const guessed = [...fields].filter(
    ([field, origins]) => !overrides.has(field) && origins.flat().length === 1,
  );
  return Object.fromEntries(guessed.map(([field, origins]) => [field, describeOrigins(origins)]));
}

export function findColumn(columns: readonly Path[], name: string): Path | undefined {
  const plain = plainName(name);
  return (
    columns.find((path) => path.join('.') === name) ??
    columns.find((path) => plain !== '' && plainName(path.join('.')) === plain)
  );
}

/** As `--map` would name them. */
export function describeOrigins(origins: readonly Origin[]): string {
  return origins.map((origin) => origin.map((path) => path.join('.')).join(' + ')).join(' or ');
}

function givenOrigins(columns: readonly Path[], overrides: Overrides, layout: Layout): Map<Field, Origin[]> {
  const fields = new Map<Field, Origin[]>();
  for (const [field, names] of Object.entries(layout.map ?? {}) as [Field, string][]) {
    const origins = names
      .split('|')
      .map((joined) =>
        joined
          .split('+')
          .map((name) => findColumn(columns, name))
          .filter((path) => path !== undefined),
      )
      .filter((origin) => origin.length > 0);
    if (origins.length > 0 && !overrides.has(field)) fields.set(field, origins);
  }
  for (const [field, name] of overrides) {
    const isOneColumn = columns.some((path) => path.join('.') === name);
    const origin = (isOneColumn ? [name] : name.split('+')).map((part) => pathNamed(columns, part.trim()));
    if (name && origin.every((path) => path !== undefined)) fields.set(field, [origin]);
  }
  return fields;
}

/** Also takes any item of a list, as in `phones.1` or `addresses[2].city`. Columns know only the item 0 of objects. */
function pathNamed(columns: readonly Path[], name: string): Path | undefined {
  const find = (label: string): Path | undefined =>
    findColumn(columns, label) ?? findColumn(columns, label.replace(/^(properties|attributes)\./, ''));
  const dotted = name.replace(/\[(\d+)\]/g, '.$1');
  const indexes: string[] = dotted.match(INDEX) ?? [];
  if (indexes.length === 0 || columns.some((path) => path.join('.') === name)) return find(name);
  const first = find(dotted.replace(/(\.\d+)+$/, '').replace(INDEX, '0'));
  return first && [...first.map((key) => (key === '0' ? (indexes.shift() ?? key) : key)), ...indexes];
}

function layoutOf(columns: readonly Path[]): Layout {
  const names = new Set(columns.map((path) => plainName(path.join('.'))));
  const isThere = (choices: string): boolean => choices.split('|').some((name) => names.has(plainName(name)));
  return LAYOUTS.find(({ has }) => has.every(isThere)) ?? { name: 'plain' };
}

function isOfCategories(columns: readonly Path[]): boolean {
  const names = columns.map((path) => plainName(path.join('.')));
  return (
    names.every((name) =>
      /^(id|name|icon|sort|importkey|asexported|createtime|updatetime|column\d+)$/.test(name),
    ) &&
    names.includes('name') &&
    (names.includes('icon') || names.includes('sort'))
  );
}

function listOf(columns: readonly Path[]): string {
  return `The columns are ${columns
    .slice(0, 40)
    .map((path) => quote(path.join('.')))
    .join(', ')}.`;
}
