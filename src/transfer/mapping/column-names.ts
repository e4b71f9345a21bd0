import { SHOP_FIELDS, type ShopFieldName } from '../../catalog/shop-fields.js';
import type { Path } from '../files/record-file.js';

/** Columns that are no field of a shop, under the field that they are another way to give. */
const OTHER_FORMS = {
  categories: { categoryKeys: 'typeid categoryid categoryids' },
  address: {
    street: 'street streetname addrstreet callenombre calle strasse straße rue addrplace straat ulica rua',
    houseNumber:
      'housenumber streetnumber addrhousenumber callealtura hausnummer houseno streetno hausnr huisnummer civico',
  },
  longitude: {
    location:
      'geometry location coordinates latlng latlon latlong coords position wkt geom lnglat lonlat longlat ' +
      'latitudelongitude longitudelatitude thegeom geolocation geopoint geopoint2d geocode geo gps point center centroid loc pos 经纬度 坐标',
  },
};

/** What a column of a file can be mapped to. */
export type Field = Exclude<ShopFieldName, 'categoryIds' | 'attributes' | 'source'> | OtherForm;
type OtherForm = 'categories' | 'categoryKeys' | 'street' | 'houseNumber' | 'location';

/** The columns whose values are joined to give a field. Most often there is one. */
export type Origin = readonly Path[];
/** In each record, the first of them that has a value is used. */
export type Origins = readonly Origin[];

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

/** A field that a column could give. The column with the lowest rank gives it. */
export type Meaning = Readonly<{ field: Field; rank: number }>;

const MEANINGS = new Map<string, Meaning[]>();
for (const [field, names] of HEADERS)
  for (const [rank, name] of names.entries())
    MEANINGS.set(name, [...(MEANINGS.get(name) ?? []), { field, rank }]);

export function headersOf(field: Field): readonly string[] {
  return HEADERS.get(field) ?? [];
}

/** The fields that have exactly this header. */
export function fieldsCalled(header: string): readonly Meaning[] {
  return MEANINGS.get(plainName(header)) ?? [];
}

/** Files hold the names of a shop's categories, where the table holds their ids. */
export function nameInFiles(field: string): string {
  return field === 'categoryIds' ? 'categories' : field;
}

/** Ignores case, accents, character width, spaces and punctuation. */
export function plainName(name: string): string {
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}
