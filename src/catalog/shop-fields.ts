import { sql } from 'drizzle-orm';
import { bigint, boolean, doublePrecision, integer, jsonb, text } from 'drizzle-orm/pg-core';
import { z } from 'zod';
import { field, partOfEach } from './field.js';
import { STATUSES } from './hours/status.js';
import { attributes, between, count, label, textUpTo, timeZone } from './rules.js';

export const MAX_CATEGORIES_PER_SHOP = 50;
const FOUND_ACCURACIES = ['ADDRESS', 'TOWN'] as const;

/** Every field of a shop that can be written. Its column, validation, API input, import and export follow from here. */
export const SHOP_FIELDS = {
  name: field({
    column: text('name'),
    rule: label(500),
    example: 'Anchor Café',
    cell: 'text',
    alsoCalled:
      'shopname storename businessname locationname placename companyname restaurantname tradingname dbaname title shop store business company nombre nom nome naam bezeichnung 名称 店名 店铺名称 商户名称 displayname nazwa nazev namn navn nimi nama название наименование 店舗名 施設名 상호명 업소명 사업장명 dba raisonsociale enseigne',
  }),
  // An array, not a link table: a shop is one row to load, to write and to version.
  categoryIds: field({
    column: bigint('category_ids', { mode: 'bigint' }).array().notNull().default(sql`'{}'`),
    empty: [],
    rule: z
      .array(z.string())
      .max(MAX_CATEGORIES_PER_SHOP, `must hold at most ${MAX_CATEGORIES_PER_SHOP} ids`)
      .transform((ids) => [...new Set(ids)].map(BigInt)),
    example: ['1'],
    cell: 'names',
    alsoCalled:
      'category categoryname shoptype storetype businesstype brewerytype shop amenity type kind categoria categorias categorie kategorie tipo rubro 分类 类别 类型 cuisines cuisine types',
  }),
  address: field({
    column: text('address'),
    rule: textUpTo(500),
    example: '1 Anchor Street',
    cell: 'text',
    alsoCalled:
      'fulladdress addrfull formattedaddress streetaddress address1 addressline1 line1 direccioncompleta direccion domicilio adresse indirizzo endereco adres 地址 addrstreetaddress addr anschrift addresslines 住所 morada adresa adress osoite alamat адрес 所在地 주소',
  }),
  area: field({
    column: text('area'),
    rule: textUpTo(500),
    example: 'Old Harbour',
    cell: 'text',
    alsoCalled:
      'district neighbourhood neighborhood suburb addrsuburb barrio bairro quartier stadtteil 商圈 区域 sublocality borough 商区 区县',
  }),
  city: field({
    column: text('city'),
    rule: textUpTo(500),
    example: 'Port Example',
    cell: 'text',
    alsoCalled:
      'town locality addresslocality addrcity ciudad localidad ville stadt ort citta cidade 城市 municipality posttown commune gemeinde plaats comuna comune municipio gemeente woonplaats miasto miejscowosc kommune город 市区町村',
  }),
  region: field({
    column: text('region'),
    rule: textUpTo(500),
    example: 'Devon',
    cell: 'text',
    alsoCalled:
      'state stateprovince province addressregion addrstate addrprovince county provincia estado bundesland 省份 administrativearea statecode 都道府県',
  }),
  postalCode: field({
    column: text('postal_code'),
    rule: textUpTo(500),
    example: '01234',
    cell: 'code',
    alsoCalled:
      'postcode zip zipcode addrpostcode codigopostal codepostal plz postleitzahl cep 邮编 postal 邮政编码 郵便番号 우편번호 cp zip5',
  }),
  country: field({
    column: text('country'),
    rule: textUpTo(500),
    example: 'GB',
    cell: 'text',
    alsoCalled: 'countrycode addresscountry addrcountry pais pays land 国家',
  }),
  latitude: field({
    column: doublePrecision('latitude'),
    rule: between(-90, 90),
    example: 50.36,
    cell: 'degrees',
    alsoCalled: 'lat latitud breitengrad y 纬度 latitudine 緯度 위도 широта',
  }),
  longitude: field({
    column: doublePrecision('longitude'),
    rule: between(-180, 180),
    example: -4.15,
    cell: 'degrees',
    alsoCalled: 'lon lng long longitud langengrad x 经度 longitudine 経度 경도 долгота',
  }),
  // Null for a position that was given. The API has no input for it.
  locationAccuracy: field({
    column: text('location_accuracy', { enum: FOUND_ACCURACIES }),
    rule: z.enum(FOUND_ACCURACIES, 'must be GIVEN, ADDRESS or TOWN').nullable(),
    example: 'TOWN',
    cell: 'accuracy',
  }),
  phone: field({
    column: text('phone'),
    rule: textUpTo(500),
    example: '+44 1632 960000',
    cell: 'code',
    alsoCalled:
      'phonenumber telephone tel contactphone telefono telefon telefone 电话 phones phoneno telephonenumber telno contactnumber telefonnummer telefoon puhelin телефон 電話 電話番号 전화 전화번호 rufnummer 联系方式',
  }),
  website: field({
    column: text('website'),
    rule: textUpTo(2000),
    example: 'https://example.com',
    cell: 'url',
    alsoCalled:
      'websiteurl url web homepage contactwebsite sitioweb webseite 网址 websites siteweb webaddress websiteuri internet сайт ホームページ 홈페이지',
  }),
  images: field({
    column: text('images').array().notNull().default(sql`'{}'`),
    empty: [],
    rule: z.array(textUpTo(2000)).max(50, 'must hold at most 50 addresses'),
    example: ['https://example.com/a.jpg', 'https://example.com/b.jpg'],
    cell: 'addresses',
    alsoCalled: 'image imageurl imageurls photos photo 图片 photourl pictures',
  }),
  openHours: field({
    column: text('open_hours'),
    rule: textUpTo(2000),
    example: '07:30-17:00',
    cell: 'hours',
    alsoCalled:
      'openinghours hours businesshours horario horarios horaires offnungszeiten 营业时间 hoursofoperation operatinghours',
  }),
  specialHours: field({
    column: text('special_hours'),
    rule: textUpTo(2000),
    example: 'Dec 25 off',
    cell: 'hours',
    alsoCalled:
      'specialopeninghours holidayhours bankholidayhours exceptionalhours sonderoffnungszeiten horarioespecial horairesexceptionnels',
  }),
  status: field({
    column: text('status', { enum: STATUSES }).notNull().default('OPERATING'),
    empty: 'OPERATING',
    rule: z.enum(STATUSES, `must be one of ${STATUSES.join(', ')}`),
    example: 'COMING_SOON',
    cell: 'status',
    alsoCalled: 'businessstatus storestatus shopstatus operatingstatus tradingstatus openstatus 营业状态',
  }),
  timeZone: field({
    column: text('time_zone'),
    rule: timeZone,
    example: 'Europe/London',
    cell: 'text',
    alsoCalled: 'tz tzid',
  }),
  avgPrice: field({
    column: doublePrecision('avg_price'),
    rule: z.number().min(0, 'must not be negative'),
    example: 6.5,
    cell: 'price',
    alsoCalled: 'averageprice price precio prix preis 人均 人均消费',
  }),
  currency: field({
    column: text('currency'),
    rule: z
      .string()
      .regex(/^[a-z]{3}$/i, 'must be a three-letter ISO 4217 code')
      .toUpperCase(),
    example: 'GBP',
    cell: 'text',
    alsoCalled: 'currencycode moneda wahrung',
  }),
  rating: field({
    column: doublePrecision('rating'),
    rule: between(0, 5),
    example: 4.5,
    cell: 'rating',
    alsoCalled:
      'stars avgrating averagerating score bewertung 评分 valoracion puntuacion avaliacao valutazione ocena рейтинг 評価 평점',
  }),
  reviewCount: field({
    column: integer('review_count'),
    rule: count,
    example: 12,
    cell: 'count',
    alsoCalled:
      'reviews numreviews numberofreviews reviewscount ratingcount 评论数 votes totalreviews userratingstotal userratingcount 点评数',
  }),
  soldCount: field({
    column: integer('sold_count'),
    rule: count,
    example: 340,
    cell: 'count',
    alsoCalled: 'sold 销量',
  }),
  attributes: field({
    column: jsonb('attributes').$type<Record<string, unknown>>(),
    rule: attributes,
    example: { terrace: 'heated' },
    cell: 'json',
  }),
  hidden: field({
    column: boolean('hidden').notNull().default(false),
    empty: false,
    rule: z.boolean(),
    example: true,
    cell: 'boolean',
    // From `active` on they say the opposite.
    alsoCalled:
      'ishidden deleted isdeleted archived isarchived inactive isinactive active isactive published ispublished visible isvisible enabled isenabled',
  }),
  // These two share an index entry, which Postgres limits to about 2,700 bytes.
  source: field({
    column: text('source'),
    rule: textUpTo(200),
    example: 'partners',
    cell: 'text',
  }),
  externalId: field({
    column: text('external_id'),
    rule: textUpTo(500),
    example: 'A-17',
    cell: 'code',
    alsoCalled:
      'id shopid storeid businessid locationid placeid osmid uuid guid storenumber storeno storecode 编号 filialnummer filialnr',
  }),
};

export type ShopFieldName = keyof typeof SHOP_FIELDS;

const EMPTY_VALUES = Object.entries(partOfEach(SHOP_FIELDS, 'empty')).filter(
  ([, empty]) => empty !== undefined,
);

/** Replaces each null that its column cannot hold. */
export function fillEmpty(values: Record<string, unknown>): void {
  for (const [name, empty] of EMPTY_VALUES) if (values[name] === null) values[name] = empty;
}
