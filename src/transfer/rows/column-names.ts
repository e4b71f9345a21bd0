import { SHOP_FIELDS, type ShopFieldName } from '../../catalog/shop-fields.js';
import type { Path } from '../files/record-file.js';

/** Columns that are no field of a shop, under the field that they are another way to give. */
const OTHER_FORMS = {
  categories: { categoryKeys: 'typeid categoryid categoryids' },
  address: {
    street: 'street streetname addrstreet callenombre calle strasse straße rue',
    houseNumber: 'housenumber streetnumber addrhousenumber callealtura hausnummer',
  },
  longitude: { location: 'geometry location coordinates latlng latlon latlong coords position wkt geom' },
};

/** What a column of a file can be mapped to. */
export type Field =
  | Exclude<ShopFieldName, 'categoryIds' | 'attributes' | 'source'>
  | 'categories'
  | 'categoryKeys'
  | 'street'
  | 'houseNumber'
  | 'location';

const { externalId, source: _fromTheCommand, attributes: _whatIsLeft, ...described } = SHOP_FIELDS;

/** What each is called in files. Earlier names win, and so do earlier fields. */
const HEADERS = new Map(
  Object.entries({ externalId, ...described })
    .flatMap(([name, { alsoCalled = '' }]) => {
      const own = nameInFiles(name);
      const others: Record<string, string> = OTHER_FORMS[own as keyof typeof OTHER_FORMS] ?? {};
      return Object.entries({ [own]: `${own} ${alsoCalled}`, ...others });
    })
    .map(([field, names]) => [field as Field, names.split(' ').map(plainName).filter(Boolean)]),
);

export const FIELDS = [...HEADERS.keys()];

/** Files hold the names of a shop's categories, where the table holds their ids. */
export function nameInFiles(field: string): string {
  return field === 'categoryIds' ? 'categories' : field;
}

/** Nested objects whose keys describe the shop itself, unlike those of an `owner`, say. */
const CONTAINERS =
  /^(address|location|geo|geolocation|geometry|coordinates|coords|position|contact|tags|properties|fields)$/;

/** Ignores case, accents, character width, spaces and punctuation. */
export function plainName(name: string): string {
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** Where a column stands among the names of `field`, or -1. */
export function rankOf(field: Field, path: Path): number {
  const parents = path.slice(0, -1).map(plainName);
  if (!parents.every((parent) => CONTAINERS.test(parent))) return -1;
  // The id, name and type of an address are not the shop's, and a geometry's coordinates are read with it.
  const isOwn = parents.every((parent) => /^(tags|properties|fields)$/.test(parent));
  if (
    !isOwn &&
    (['externalId', 'name', 'categories'].includes(field) ||
      (field === 'location' && parents.includes('geometry')))
  )
    return -1;
  return HEADERS.get(field)?.indexOf(plainName(path.at(-1) ?? '')) ?? -1;
}
