import { quote } from '../../base/errors.js';
import { type Judge, labelOf, type Path, type Values } from '../files/record-file.js';
import { OptionError } from '../report.js';
import type { Reading } from '../summary-types.js';
import { FIELDS, type Field, fieldsCalled, type Origin, type Origins, plainName } from './column-names.js';
import { guessColumns } from './guess.js';
import { meaningsOf, subjectOf } from './header-words.js';
import { LAYOUTS, type Layout } from './layouts.js';

export interface Mapping {
  readonly layout: Layout;
  readonly fields: ReadonlyMap<Field, Origins>;
  /** Those that were applied. */
  readonly overrides: Overrides;
  /** The fields that were guessed to come from one column. */
  readonly guesses: Reading['guesses'];
}

/** From `--map`. An empty column name leaves the field unmapped. */
type Overrides = ReadonlyMap<Field, string>;

export class NoNameColumn extends OptionError {}

const INDEX = /(?<=\.)\d+(?=\.|$)/g;
const PLACE_FIELDS: Field[] = ['address', 'street', 'city', 'postalCode', 'latitude', 'location', 'phone'];
const OF_CATEGORIES = /^(id|name|icon|sort|importkey|asexported|createtime|updatetime|column\d+)$/;

/** `--map` comes first, then what the source was told earlier, then the layout, then guesses. */
export class Mapper {
  readonly given: Overrides;
  /** Those of the source's last import whose field and column are not given anew. */
  readonly earlier: Overrides;

  constructor(
    map: string[] = [],
    private readonly last: Reading,
  ) {
    this.given = new Map(map.map(parseOverride));
    const taken = [...this.given.values()].map(plainName).filter(Boolean);
    const holds = ([field, name]: [Field, string]): boolean =>
      !this.given.has(field) && !taken.includes(plainName(name));
    this.earlier = new Map(last.map?.map(parseOverride).filter(holds));
  }

  readonly judge: Judge = (columns) => {
    const { overrides, fields: given } = this.named(columns);
    const subject = subjectOf(columns);
    const meanings = columns.map((path) =>
      meaningsOf(path, subject).filter(({ field }) => !overrides.has(field)),
    );
    const fields = new Set([...given.keys(), ...meanings.flat().map(({ field }) => field)]);
    // Alone in a row, "No Name" is likelier a shop than a header.
    const isHeader = fields.size > 1 || given.size > 0 || subject.length === 0;
    const isNamed = overrides.get('name') === '' || (fields.has('name') && isHeader);
    const recognised = Math.min(fields.size, given.size + meanings.filter((some) => some.length > 0).length);
    return { score: isNamed ? recognised : 0, isPlace: PLACE_FIELDS.some((field) => fields.has(field)) };
  };

  choose(columns: readonly Path[], sample: readonly Values[]): Mapping {
    const { layout, overrides, fields } = this.named(columns);
    const all = `The columns are ${columns.slice(0, 40).map(labelOf).join(', ')}.`;
    const [, absent] = [...overrides].find(([field, name]) => name && !fields.has(field)) ?? [];
    if (absent)
      throw mapError(`The mapping names the column ${quote(absent)}, which the file does not have. ${all}`);

    // A location or a category that was named outranks one that is guessed.
    const settled = new Set<Field>([...overrides.keys(), ...fields.keys()]);
    if (fields.has('latitude') || fields.has('longitude')) settled.add('location');
    else if (fields.has('location')) settled.add('latitude').add('longitude');
    if (fields.has('categoryKeys')) settled.add('categories');
    const usual = (field: Field): Path | undefined =>
      columns.find((path) => path.join('.') === this.last.guesses?.[field]);
    guessColumns({ fields, settled, columns, sample, usual });

    if (!fields.has('name') && !overrides.has('name') && columns.length > 0) {
      const advice = `Choose one with --map name=COLUMN, or none with --map name=. ${all}`;
      throw new NoNameColumn({ fact: "No column looks like the shop's name.", option: 'map', advice });
    }
    if (fields.has('latitude') !== fields.has('longitude'))
      fields.delete(fields.has('latitude') ? 'latitude' : 'longitude');
    const ordered = [...fields].sort(([a], [b]) => FIELDS.indexOf(a) - FIELDS.indexOf(b));
    const guessed = ordered.filter(([field, origins]) => !settled.has(field) && origins.flat().length === 1);
    return {
      layout,
      overrides,
      fields: new Map(ordered),
      guesses: { ...this.last.guesses, ...describe(guessed) },
    };
  }

  /** The fields that need no guess. An earlier override counts only if the file has its column. */
  private named(columns: readonly Path[]): {
    layout: Layout;
    overrides: Overrides;
    fields: Map<Field, Origins>;
  } {
    const layout = layoutOf(columns, this.given.size === 0);
    const earlier = [...this.earlier].filter(([, name]) => !name || originNamed(columns, name));
    const overrides = new Map([...earlier, ...this.given]);
    const fields = new Map<Field, Origins>();
    for (const [field, names] of Object.entries(layout.map ?? {}) as [Field, string][]) {
      const there = (joined: string): Origin =>
        joined
          .split('+')
          .map((name) => findColumn(columns, name) ?? [])
          .filter((path) => path.length > 0);
      const origins = names.split('|').map(there);
      if (origins.flat().length > 0 && !overrides.has(field))
        fields.set(
          field,
          origins.filter(({ length }) => length > 0),
        );
    }
    for (const [field, name] of overrides) {
      const origin = name && originNamed(columns, name);
      if (origin) fields.set(field, [origin]);
    }
    return { layout, overrides, fields };
  }
}

const mapError = (fact: string): OptionError => new OptionError({ fact, option: 'map' });

function parseOverride(option: string): [Field, string] {
  const [, name = '', column = ''] = /^([^=]*)=(.*)$/s.exec(option) ?? [];
  const field = FIELDS.find((each) => plainName(each) === plainName(name)) ?? fieldsCalled(name)[0]?.field;
  if (field) return [field, column.trim()];
  throw mapError(
    `A mapping is field=column, but one is ${quote(option)}. The fields are ${FIELDS.join(', ')}.`,
  );
}

export function findColumn(columns: readonly Path[], name: string): Path | undefined {
  const plain = plainName(name);
  return (
    columns.find((path) => path.join('.') === name) ??
    columns.find((path) => plain !== '' && plainName(path.join('.')) === plain)
  );
}

/** Each field's columns, as `--map` would name them. */
export function describe(fields: Iterable<[Field, Origins]>): Record<string, string> {
  const nameOf = (origin: Origin): string => origin.map((path) => path.join('.')).join(' + ');
  return Object.fromEntries(
    Array.from(fields, ([field, origins]) => [field, origins.map(nameOf).join(' or ')]),
  );
}

function originNamed(columns: readonly Path[], name: string): Origin | undefined {
  const isOneColumn = columns.some((path) => path.join('.') === name);
  const origin = (isOneColumn ? [name] : name.split('+')).map((part) => pathNamed(columns, part.trim()));
  return origin.every((path) => path !== undefined) ? origin : undefined;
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

function layoutOf(columns: readonly Path[], mayBeCategories: boolean): Layout {
  const names = new Set(columns.map((path) => plainName(path.join('.'))));
  const isThere = (choices: string): boolean => choices.split('|').some((name) => names.has(plainName(name)));
  const isOfCategories =
    ['name', 'icon|sort'].every(isThere) && [...names].every((name) => OF_CATEGORIES.test(name));
  if (isOfCategories && mayBeCategories) return { name: 'categories' };
  return LAYOUTS.find(({ has }) => has.every(isThere)) ?? { name: 'plain' };
}
