import type { Path } from '../files/record-file.js';

/** What each field is called in files, in the spelling of `plainName`. Earlier names win. */
const ALIASES = {
  externalId:
    'externalid id shopid storeid businessid locationid placeid osmid uuid guid storenumber storeno storecode 编号',
  name: 'name shopname storename businessname locationname placename companyname restaurantname tradingname dbaname title shop store business company nombre nom nome naam bezeichnung 名称 店名 店铺名称 商户名称',
  categories:
    'categories category categoryname shoptype storetype businesstype brewerytype shop amenity type kind categoria categorias categorie kategorie tipo rubro 分类 类别 类型',
  categoryKeys: 'typeid categoryid categoryids',
  address:
    'address fulladdress addrfull formattedaddress streetaddress address1 addressline1 line1 direccioncompleta direccion domicilio adresse indirizzo endereco adres 地址',
  street: 'street streetname addrstreet callenombre calle strasse straße rue',
  houseNumber: 'housenumber streetnumber addrhousenumber callealtura hausnummer',
  area: 'area district neighbourhood neighborhood suburb addrsuburb barrio bairro quartier stadtteil 商圈 区域',
  city: 'city town locality addresslocality addrcity ciudad localidad ville stadt ort citta cidade 城市',
  region:
    'region state stateprovince province addressregion addrstate addrprovince county provincia estado bundesland 省份',
  postalCode:
    'postalcode postcode zip zipcode addrpostcode codigopostal codepostal plz postleitzahl cep 邮编',
  country: 'country countrycode addresscountry addrcountry pais pays land 国家',
  latitude: 'latitude lat latitud breitengrad y 纬度',
  longitude: 'longitude lon lng long longitud langengrad x 经度',
  location: 'geometry location coordinates latlng latlon latlong coords position wkt geom',
  phone: 'phone phonenumber telephone tel contactphone telefono telefon telefone 电话',
  website: 'website websiteurl url web homepage contactwebsite sitioweb webseite 网址',
  images: 'images image imageurl imageurls photos photo 图片',
  openHours: 'openhours openinghours hours businesshours horario horarios horaires offnungszeiten 营业时间',
  avgPrice: 'avgprice averageprice price precio prix preis 人均 人均消费',
  currency: 'currency currencycode moneda wahrung',
  rating: 'rating stars avgrating averagerating score bewertung 评分',
  reviewCount: 'reviewcount reviews numreviews numberofreviews reviewscount ratingcount 评论数',
  soldCount: 'soldcount sold 销量',
};

export type Field = keyof typeof ALIASES;

export const FIELDS = Object.keys(ALIASES) as Field[];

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
  return ALIASES[field].split(' ').indexOf(plainName(path.at(-1) ?? ''));
}
