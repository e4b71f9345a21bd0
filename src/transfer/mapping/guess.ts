import { hoursOrigins } from '../../catalog/hours/import/columns.js';
import { isObject, type Path, type Values } from '../files/record-file.js';
import { readBoolean, readDegrees } from '../rows/cells.js';
import { positionIn } from '../rows/position.js';
import { FIELDS, type Field, type Origin, type Origins, plainName } from './column-names.js';
import { areIds, FIELDS_WITH_LOOKS, lookalikes, textOf, valuesOf } from './evidence.js';
import { addressLineNumber, INFERRED, isOthers, looksLikeId, meaningsOf, subjectOf } from './header-words.js';

/** OpenStreetMap has several tags for one thing, and each record picks its own. */
const FALLBACK_TAGS = /^(addr:|contact:|(shop|amenity)$)/;
const NUMBER = /^(no?|nr|num|number|numero)$/;
const WKT = /^(SRID=\d+;)?(MULTI)?(POINT|POLYGON)[ ZM]*\(/i;

const hasLetters = (values: unknown[]): boolean => values.some((value) => /\p{L}/u.test(String(value)));
const hasDegrees = (values: unknown[]): boolean =>
  values.some((value) => Math.abs(Number(readDegrees(value))) <= 180);

/** What the first values of a column must be like for an inferred meaning to hold. */
const PLAUSIBLE: Partial<Record<Field, (values: unknown[]) => boolean>> = {
  externalId: areIds,
  name: hasLetters,
  area: hasLetters,
  // Where a comuna is a part of a town, it has a number.
  city: (values) => hasLetters(values.filter((value) => !/^comuna \d/i.test(String(value)))),
  categories: hasLetters,
  latitude: hasDegrees,
  longitude: hasDegrees,
  location: (values) => values.some((value) => positionIn(value) !== undefined),
  hidden: (values) => values.every((value) => typeof readBoolean(value) === 'boolean'),
  // An API gives the reviews themselves, and references to photos.
  reviewCount: (values) => !values.some(Array.isArray),
  images: (values) =>
    !values.flat().every((value) => isObject(value) && !/"url"|:\/\//.test(JSON.stringify(value))),
};

/** Listed headers that need plausible values too. "Location" is as often a description, and "Point" a score. */
const VAGUE: Partial<Record<Field, RegExp>> = {
  location: /^(?!.*(wkt|geom|lat|coord))/i,
  hidden: /^(?!.*hidden)/i,
  city: /comuna/i,
  reviewCount: /reviews/i,
  images: /photos/i,
};

interface Guessing {
  fields: Map<Field, Origins>;
  settled: ReadonlySet<Field>;
  columns: readonly Path[];
  sample: readonly Values[];
  /** The source's last guess. */
  usual(field: Field): Path | undefined;
}

/** Adds to `fields` an origin for each field that is not settled and that some free column seems to give. */
export function guessColumns({ fields, settled, columns, sample, usual }: Guessing): void {
  const subject = subjectOf(columns);
  const meanings = columns.flatMap((path) => meaningsOf(path, subject).map((each) => ({ ...each, path })));
  const meant = new Set(meanings.map(({ path }) => path));
  const labels = new Set(columns.map((path) => path.join('\0')));
  const has = (...path: string[]): boolean => labels.has(path.join('\0'));
  const groups = new Set(columns.filter((path) => path.at(-1) !== '0').map(parentOf));
  const isFree = (path: Path): boolean => ![...fields.values()].flat(2).includes(path);

  function isPlausible(field: Field, path: Path): boolean {
    const values = valuesOf(path, sample);
    return values.length === 0 || (PLAUSIBLE[field]?.(values) ?? true);
  }

  const isGeometry = (path: Path): boolean =>
    path.at(-1) === 'geometry' ||
    (has(...path, 'type') && (has(...path, 'coordinates') || has(...path, 'geometries')));

  function canGive(field: Field, path: Path, rank: number): boolean {
    if (field === 'location' && isGeometry(path)) return true;
    if (groups.has(path.join('\0')) || (field === 'location' && isGeometry(path.slice(0, -1)))) return false;
    // In OpenStreetMap `shop` is the kind of shop, and its features may all lack a name.
    if (field === 'name' && path.at(-1) === 'shop' && has('geometry')) return false;
    // A feature's own geometry is surer than a position that is inferred.
    if (field === 'latitude' && rank >= INFERRED && valuesOf(['geometry'], sample).some(positionIn))
      return false;
    // Half a nested position belongs with the half beside it.
    const half = field === 'longitude' ? fields.get('latitude')?.[0]?.[0] : undefined;
    if (half && half.length > 1 && path.length > 1 && parentOf(half) !== parentOf(path)) return false;
    const isVague = VAGUE[field]?.test(path.at(-1) ?? '');
    return (rank < INFERRED && !isVague) || isPlausible(field, path);
  }

  function best(field: Field): Path[] {
    const ranked = meanings
      .filter((each) => each.field === field && isFree(each.path) && canGive(field, each.path, each.rank))
      .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length);
    const isFallback = (path: Path): boolean => field !== 'name' && FALLBACK_TAGS.test(path.at(-1) ?? '');
    return ranked
      .filter(({ path, rank }) => rank === ranked[0]?.rank || isFallback(path))
      .map(({ path }) => path);
  }

  /** A first line, with the later ones that stand beside it. */
  function addressLines(first: Path): Origin {
    if (/full|formatted|complet/.test(plainName(first.at(-1) ?? ''))) return [first];
    const lineOf = (path: Path): number => addressLineNumber(path) ?? 0;
    const beside = columns.filter((path) => path !== first && parentOf(path) === parentOf(first));
    return [
      first,
      ...beside.filter((path) => lineOf(path) > 1 && isFree(path)).sort((a, b) => lineOf(a) - lineOf(b)),
    ];
  }

  /** For a field that no header names. */
  function lastResort(field: Field): Origin {
    const free = columns.filter((path) => isFree(path) && !meant.has(path));
    if (field === 'externalId') {
      const named = (name: string): Path[] => free.filter((path) => plainName(String(path)) === name);
      const ids = [...named('globalid'), ...named('objectid'), ...free.filter((path) => path === columns[0])];
      return ids.filter((path) => looksLikeId(path) && isPlausible(field, path)).slice(0, 1);
    }
    if (field === 'houseNumber') {
      // Anywhere else, and as the first column, "No." numbers the rows.
      const at = columns.indexOf(fields.get('street')?.[0]?.[0] as Path);
      const beside = at < 0 ? [] : columns.slice(Math.max(at - 1, 1), at + 2);
      return beside.filter((path) => NUMBER.test(plainName(path.at(-1) ?? ''))).slice(-1);
    }
    if (field === 'location' && !fields.has('latitude')) {
      const own = free.filter((path) => !path.includes('0') && !path.some((key) => isOthers(key)));
      return own
        .filter((path) => isGeometry(path) || WKT.test(textOf(valuesOf(path, sample)[0])))
        .slice(0, 1);
    }
    return [];
  }

  const keepUsual = (field: Field): void => {
    const path = usual(field);
    if (path && isFree(path) && !settled.has(field) && !fields.has(field)) fields.set(field, [[path]]);
  };
  // Another id or name would make each record a new shop.
  keepUsual('externalId');
  keepUsual('name');
  for (const field of FIELDS) {
    const isRedundant =
      (field === 'categoryKeys' && fields.has('categories')) ||
      (field === 'houseNumber' && !fields.has('street') && !fields.has('address'));
    if (settled.has(field) || fields.has(field) || isRedundant) continue;
    const named = best(field).map((path) =>
      field === 'address' || field === 'street' ? addressLines(path) : [path],
    );
    const origins = hoursOrigins(
      field,
      named,
      () => columns.filter(isFree),
      (path) => valuesOf(path, sample),
    );
    const found = origins.length > 0 ? origins : [lastResort(field)];
    if (found[0]?.length) fields.set(field, found);
  }
  for (const field of FIELDS_WITH_LOOKS) {
    keepUsual(field);
    if (settled.has(field) || fields.has(field) || (field === 'address' && fields.has('street'))) continue;
    const { sure } = lookalikes(field, columns.filter(isFree), sample);
    if (sure) fields.set(field, [field === 'address' ? addressLines(sure) : [sure]]);
  }
}

function parentOf(path: Path): string {
  return path.slice(0, -1).join('\0');
}
