import { isBlank, type Path, type Values, valueAt } from '../files/record-file.js';
import { readDegrees } from '../rows/cells.js';
import { positionIn } from '../rows/position.js';
import { FIELDS, type Field, plainName } from './column-names.js';
import {
  addressLineNumber,
  INFERRED,
  looksLikeId,
  meaningsOf,
  subjectOf,
  weekdayOf,
} from './header-words.js';
import type { Origin } from './mapping.js';

/** OpenStreetMap has several tags for one thing, and each record picks its own. */
const FALLBACK_TAGS = /^(addr:|contact:|(shop|amenity)$)/;

const hasLetters = (values: unknown[]): boolean => values.some((value) => /\p{L}/u.test(String(value)));
const hasDegrees = (values: unknown[]): boolean =>
  values.some((value) => Math.abs(Number(readDegrees(value))) <= 180);

/** What the first values of a column must be like for an inferred meaning to hold. */
const PLAUSIBLE: Partial<Record<Field, (values: unknown[]) => boolean>> = {
  // A few repeats are faults of the file. Many mean that it is the id of something else.
  externalId: (values) => new Set(values).size >= 0.9 * values.length - (values.length > 3 ? 1 : 0),
  name: hasLetters,
  area: hasLetters,
  city: hasLetters,
  categories: hasLetters,
  latitude: hasDegrees,
  longitude: hasDegrees,
  location: (values) => values.some((value) => positionIn(value) !== undefined),
};

/** Adds to `fields` an origin for each field that is not settled and that some free column seems to give. */
export function guessColumns(
  fields: Map<Field, Origin[]>,
  settled: ReadonlySet<Field>,
  columns: readonly Path[],
  sample: readonly Values[],
): void {
  const isNamed =
    fields.has('name') || columns.some((path) => meaningsOf(path).some(({ field }) => field === 'name'));
  const subject = isNamed ? [] : subjectOf(columns);
  const meanings = columns.flatMap((path) =>
    meaningsOf(path, subject).map((meaning) => ({ ...meaning, path })),
  );
  const labels = new Set(columns.map((path) => path.join('\0')));
  const has = (...path: string[]): boolean => labels.has(path.join('\0'));
  const groups = new Set(columns.filter((path) => path.at(-1) !== '0').map(parentOf));
  const isFree = (path: Path): boolean => ![...fields.values()].flat(2).includes(path);
  const valuesOf = (path: Path): unknown[] =>
    sample.map((values) => valueAt(values, path)).filter((value) => !isBlank(value));

  function isPlausible(field: Field, path: Path): boolean {
    const values = valuesOf(path);
    return values.length === 0 || (PLAUSIBLE[field]?.(values) ?? true);
  }

  function best(field: Field): Path[] {
    const isGeometry = (path: Path): boolean =>
      path.at(-1) === 'geometry' ||
      (has(...path, 'type') && (has(...path, 'coordinates') || has(...path, 'geometries')));
    // Half a position belongs with the half beside it.
    const latitude = field === 'longitude' ? fields.get('latitude')?.[0]?.[0] : undefined;
    const ranked = meanings
      .filter((meaning) => meaning.field === field && isFree(meaning.path))
      .filter(({ path }) => !groups.has(path.join('\0')) || (field === 'location' && isGeometry(path)))
      // In OpenStreetMap `shop` is the kind of shop, and its features may all lack a name.
      .filter(({ path }) => !(field === 'name' && path.at(-1) === 'shop' && has('geometry')))
      .filter(({ path, rank }) => rank < INFERRED || isPlausible(field, path))
      // A feature's own geometry is surer than a position that is inferred.
      .filter(
        ({ rank }) =>
          !(field === 'latitude' && rank >= INFERRED && has('geometry') && valuesOf(['geometry']).length > 0),
      )
      .filter(
        ({ path }) =>
          !latitude || parentOf(path) === parentOf(latitude) || path.length === 1 || latitude.length === 1,
      )
      .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length);
    return ranked
      .filter(
        ({ path, rank }) =>
          rank === ranked[0]?.rank || (field !== 'name' && FALLBACK_TAGS.test(path.at(-1) ?? '')),
      )
      .map(({ path }) => path);
  }

  /** A first line, with the later ones that stand beside it. */
  function addressLines(first: Path): Origin {
    if (/full|formatted|complet/.test(plainName(first.at(-1) ?? ''))) return [first];
    const later = columns
      .map((path) => ({ path, line: addressLineNumber(path) ?? 0 }))
      .filter(
        ({ path, line }) => line > 1 && path !== first && parentOf(path) === parentOf(first) && isFree(path),
      );
    return [first, ...later.sort((a, b) => a.line - b.line).map(({ path }) => path)];
  }

  /** For a field that no header names. */
  function lastResort(field: Field): Origin {
    if (field === 'externalId') {
      const ids = columns.filter(
        (path, index) => path.length === 1 && (index === 0 || /^global_?id$/i.test(String(path))),
      );
      return ids.filter((path) => looksLikeId(path) && isFree(path) && isPlausible(field, path)).slice(-1);
    }
    if (field !== 'openHours') return [];
    const days = columns.filter((path) => weekdayOf(path) !== undefined && isFree(path));
    const isHours = days
      .flatMap(valuesOf)
      .some((value) => typeof value === 'string' && /\d\D*(-|–|to)\s*\d/.test(value));
    return isHours && days.length > 1 ? days.sort((a, b) => (weekdayOf(a) ?? 0) - (weekdayOf(b) ?? 0)) : [];
  }

  for (const field of FIELDS) {
    const isRedundant =
      (field === 'categoryKeys' && fields.has('categories')) ||
      (field === 'houseNumber' && !fields.has('street') && !fields.has('address'));
    if (settled.has(field) || isRedundant) continue;
    const origins = best(field).map((path) =>
      field === 'address' || field === 'street' ? addressLines(path) : [path],
    );
    const found = origins.length > 0 ? origins : [lastResort(field)];
    if (found[0]?.length) fields.set(field, found);
  }
}

function parentOf(path: Path): string {
  return path.slice(0, -1).join('\0');
}
