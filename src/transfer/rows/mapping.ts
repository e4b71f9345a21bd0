import { badInput, quote } from '../../base/errors.js';
import type { HeaderScore, Path } from '../files/record-file.js';
import { FIELDS, type Field, plainName, rankOf } from './column-names.js';

/** `export` is Breakwater's own output, whose text is taken exactly as it stands. */
export type Layout = 'plain' | 'export' | 'hm-dianping' | 'categories';

export interface Mapping {
  readonly layout: Layout;
  /** In each record, the first of a field's columns that has a value is used. */
  readonly fields: ReadonlyMap<Field, readonly Path[]>;
}

/** From `--map`. An empty column name leaves the field unmapped. */
export type Overrides = ReadonlyMap<Field, string>;

/** OpenStreetMap has several tags for one thing, and each record picks its own. */
const FALLBACK_TAGS = /^(addr:|contact:|(shop|amenity)$)/;

export function parseOverrides(options: readonly string[]): Overrides {
  return new Map(
    options.map((option) => {
      const [, name = '', column = ''] = /^([^=]*)=(.*)$/s.exec(option) ?? [];
      const wanted = plainName(name);
      const field =
        FIELDS.find((each) => plainName(each) === wanted) ?? FIELDS.find((each) => rankOf(each, [name]) >= 0);
      if (!field)
        throw badInput(
          `--map takes field=column, but got ${quote(option)}. The fields are ${FIELDS.join(', ')}.`,
        );
      return [field, column.trim()];
    }),
  );
}

/** The number of fields that a row would give as the header, or 0 if the name is not one of them. */
export function headerScore(overrides: Overrides): HeaderScore {
  const gives = (field: Field, name: string): boolean =>
    overrides.has(field)
      ? name !== '' && plainName(name) === plainName(overrides.get(field) ?? '')
      : rankOf(field, [name]) >= 0;
  return (names) => {
    if (overrides.get('name') !== '' && !names.some((name) => gives('name', name))) return 0;
    return new Set(names.filter((name) => FIELDS.some((field) => gives(field, name)))).size;
  };
}

export function chooseMapping(columns: readonly Path[], overrides: Overrides): Mapping {
  const layout = overrides.size > 0 && layoutOf(columns) === 'categories' ? 'plain' : layoutOf(columns);
  const fields = new Map<Field, Path[]>();
  for (const [field, name] of overrides) if (name) fields.set(field, [columnNamed(columns, name)]);
  const comments = layout === 'hm-dianping' ? findColumn(columns, 'comments') : undefined;
  if (comments && !overrides.has('reviewCount')) fields.set('reviewCount', [comments]);

  // A location or a category that was named outranks one that is guessed.
  const settled = new Set<Field>([...overrides.keys(), ...fields.keys()]);
  if (fields.has('latitude') || fields.has('longitude')) settled.add('location');
  else if (fields.has('location')) settled.add('latitude').add('longitude');
  if (fields.has('categoryKeys')) settled.add('categories');

  for (const field of FIELDS) {
    const isRedundant =
      (field === 'categoryKeys' && fields.has('categories')) ||
      (field === 'houseNumber' && !fields.has('street'));
    if (settled.has(field) || isRedundant) continue;
    const taken = new Set([...fields.values()].flat());
    const guessed = guess(
      field,
      columns.filter((path) => !taken.has(path)),
      columns,
    );
    if (guessed.length > 0) fields.set(field, guessed);
  }

  if (!fields.has('name') && !overrides.has('name') && columns.length > 0) {
    throw badInput(
      `No column looks like the shop's name. Choose one with --map name=COLUMN, or none with --map name=. ${listOf(columns)}`,
    );
  }
  if (fields.has('latitude') !== fields.has('longitude')) {
    fields.delete('latitude');
    fields.delete('longitude');
  }
  return { layout, fields };
}

export function findColumn(columns: readonly Path[], name: string): Path | undefined {
  const label = (path: Path): string => path.join('.');
  return (
    columns.find((path) => label(path) === name) ??
    columns.find((path) => plainName(name) !== '' && plainName(label(path)) === plainName(name))
  );
}

function guess(field: Field, free: readonly Path[], all: readonly Path[]): Path[] {
  const isGroup = (path: Path): boolean =>
    all.some((other) => other.length > path.length && path.every((key, depth) => other[depth] === key));
  const ranked = free
    .map((path) => ({ path, rank: rankOf(field, path) }))
    .filter(({ path, rank }) => rank >= 0 && (field === 'location' || !isGroup(path)))
    // In OpenStreetMap `shop` is the kind of shop, and its features may all lack a name.
    .filter(({ path }) => !(field === 'name' && path.at(-1) === 'shop' && findColumn(all, 'geometry')))
    .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length);
  return ranked
    .filter(
      ({ path, rank }) =>
        rank === ranked[0]?.rank || (field !== 'name' && FALLBACK_TAGS.test(path.at(-1) ?? '')),
    )
    .map(({ path }) => path);
}

function layoutOf(columns: readonly Path[]): Layout {
  const names = columns.map((path) => plainName(path.join('.')));
  const has = (...wanted: string[]): boolean => wanted.every((name) => names.includes(name));
  if (has('id', 'source', 'externalid', 'version', 'updatedat')) return 'export';
  if (has('typeid', 'x', 'y') && (has('score') || has('comments'))) return 'hm-dianping';
  const onlyOfCategories = names.every((name) =>
    /^(id|name|icon|sort|importkey|createtime|updatetime|column\d+)$/.test(name),
  );
  return onlyOfCategories && has('name') && (has('icon') || has('sort')) ? 'categories' : 'plain';
}

function columnNamed(columns: readonly Path[], name: string): Path {
  const found = findColumn(columns, name) ?? findColumn(columns, name.replace(/^properties\./, ''));
  if (!found)
    throw badInput(`--map names the column ${quote(name)}, which the file does not have. ${listOf(columns)}`);
  return found;
}

function listOf(columns: readonly Path[]): string {
  return `The columns are ${columns
    .slice(0, 40)
    .map((path) => quote(path.join('.')))
    .join(', ')}.`;
}
