import type { Path } from '../files/record-file.js';
import { type Field, fieldsCalled, type Meaning, plainName } from './column-names.js';

/** Added to the rank of a meaning that is inferred, so that a column with a listed name always wins. */
export const INFERRED = 1000;

/** A longer text is a title or data, and is not looked at to its end. */
const MAX_HEADER_LENGTH = 200;

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

const HAN_WORDS = /门店|商家|商户|店铺|店舗|餐厅|公司|企业|详细|联系|所在|所属/g;
/** What files call a shop. "Outlet Phone" is "Phone". */
const SHOP_WORDS = words(`shop store business restaurant outlet branch venue merchant location place company
  facility establishment premises site poi dealer retailer vendor magasin etablissement commerce tienda local
  comercio establecimiento loja negozio filiale geschaft 门店 商家 商户 店铺 店舗 餐厅 公司 企业`);
/** Words that leave the meaning of a header as it is. */
const FILLERS =
  words(`primary main physical official full aggregate overall average avg geo gps wgs84 wgs 84 dd
  decimal deg degrees value text coordinate coord 1 the of du de del la l des 详细 联系 所在 所属`);
/** Whose name, id or position is not the shop's. */
const OTHERS = words(`owner contact manager user customer author agent employee first last middle nick person
  headquarters hq head parent chain brand group franchise supplier billing mailing shipping legal
  category type city town state region country county district area street building authority ward
  file sheet layer field column row index product item menu event review photo image tax vat
  viewport bounds bbox northeast southwest nearest`);
/** Whose values only look like the shop's. */
const LOOKALIKES = words(`fax mail email ip logo booking order delivery source inspection hygiene risk health
  credit price previous former old registered birth status happy kitchen`);
const OWN_WORDS: Partial<Record<Field, string[]>> = {
  address: ['street', 'building', 'contact'],
  city: ['city', 'town'],
  region: ['state', 'region', 'county'],
  country: ['country'],
  phone: ['contact', 'customer'],
  rating: ['review', 'user', 'customer'],
  reviewCount: ['review', 'user', 'customer'],
};

/** Nested objects whose keys are the shop's own. */
const OWN_KEYS = words('tags properties fields');
/** Those that describe the shop, although their id, name and type are not the shop's. */
const PART_KEYS = words('address location geo geolocation geometry coordinates coords position contact');
const INFERRED_OWN_KEYS = words('attributes data node source');
const INFERRED_PART_KEYS = words(
  'addresses locations contacts contactinfo details info postaladdress metadata',
);

const NAME_WORDS = words('name nombre nom nome naam');
const PLACE_NAMES: Field[] = ['area', 'city', 'region', 'country', 'categories'];
const POSITION: Field[] = ['latitude', 'longitude', 'location'];
const IDENTITY: Field[] = ['externalId', 'name', 'categories'];

export function wordsOf(header: string): string[] {
  return header
    .slice(0, MAX_HEADER_LENGTH)
    .replace(/(\p{Ll})(\p{Lu}|\d)/gu, '$1 $2')
    .replace(HAN_WORDS, ' $& ')
    .split(/[^\p{L}\p{N}\p{M}]+/u)
    .map(plainName)
    .filter(Boolean);
}

/** The fields that a column could give. `subject` is what this file calls a shop, if that is unusual. */
export function meaningsOf(path: Path, subject: readonly string[] = []): Meaning[] {
  const [header = '', ...parents] = path.toReversed();
  const isShop = (word: string): boolean => SHOP_WORDS.has(word) || subject.includes(word);
  // { "city": { "name": "Saltby" } } reads as "city name".
  const named = plainName(header) === 'name' && parents.length > 0 ? fieldsCalled(parents[0] as string) : [];
  const isPlaceName = parents.length === 1 && named.some(({ field }) => PLACE_NAMES.includes(field));
  if (isPlaceName && !isShop(parents[0] as string)) return inferred(named);

  let meanings =
    fieldsCalled(header).length > 0 ? [...fieldsCalled(header)] : inferred(byWords(header, isShop));
  for (const [index, parent] of parents.entries()) {
    const key = plainName(parent);
    if (OWN_KEYS.has(key)) continue;
    if (PART_KEYS.has(key)) {
      // A geometry's coordinates are read with it.
      meanings = without(IDENTITY, key === 'geometry' ? without(['location'], meanings) : meanings);
    } else if (key === '0') {
      if (!INFERRED_PART_KEYS.has(plainName(parents[index + 1] ?? ''))) return [];
    } else if (INFERRED_OWN_KEYS.has(key) || isShop(key)) {
      meanings = inferred(meanings);
    } else if (INFERRED_PART_KEYS.has(key)) {
      meanings = inferred(without(IDENTITY, meanings));
    } else {
      // An x and a y may as well be pixels.
      const isPixel = /^[xy]$/i.test(header) && !looksLikePosition([parent]);
      meanings =
        isOthers(parent) || isPixel ? [] : inferred(meanings.filter(({ field }) => POSITION.includes(field)));
    }
  }
  return meanings;
}

const without = (fields: Field[], meanings: readonly Meaning[]): Meaning[] =>
  meanings.filter(({ field }) => !fields.includes(field));

function inferred(meanings: readonly Meaning[]): Meaning[] {
  return meanings.map(({ field, rank }) => ({ field, rank: rank + INFERRED }));
}

/** Drops remarks in brackets, all but the first of "City/Town", and then the words that say nothing new. */
function byWords(header: string, isShop: (word: string) => boolean): readonly Meaning[] {
  const all = wordsOf(header.replace(/[(（[].*|\/.*| or .*/is, ''));
  const isSpare = (word = ''): boolean => isShop(word) || FILLERS.has(word);
  for (let core = all; core.length > 0; ) {
    const name = core.join('');
    const isNumbering = /^(number|no|nr|num|code|ref|key)$/.test(name) && isShop(all[0] as string);
    const found = fieldsCalled(isNumbering ? 'id' : name);
    if (found.length > 0) return without(['categoryKeys', 'hidden'], found);
    if (isSpare(core[0]) && core.length > 1) core = core.slice(1);
    else if (isSpare(core.at(-1))) core = core.slice(0, -1);
    else if (!core.some((word) => NAME_WORDS.has(word))) break;
    else {
      const named = core.filter((word) => !NAME_WORDS.has(word) && !FILLERS.has(word));
      return fieldsCalled(named.join('')).filter(({ field }) => PLACE_NAMES.includes(field));
    }
  }
  return [];
}

/** With a field, the words that belong to it do not count, as "street" does not for an address. */
export function isOthers(header: string, field?: Field): boolean {
  const isOfField = (word: string): boolean => Boolean(field && OWN_WORDS[field]?.includes(word));
  return wordsOf(header).some(
    (word) => (OTHERS.has(word) || (field && LOOKALIKES.has(word))) && !isOfField(word),
  );
}

/** In a file whose only "… Name" is "Pharmacy Name", a shop is called a pharmacy. */
export function subjectOf(columns: readonly Path[]): string[] {
  if (columns.some((path) => meaningsOf(path).some(({ field }) => field === 'name'))) return [];
  const subjects = columns
    .filter(([header = '', nested]) => nested === undefined && !isOthers(header))
    .map(([header = '']) => wordsOf(header))
    .filter((all) => all.at(-1) === 'name' && all.length <= 3);
  return subjects.length === 1 ? (subjects[0]?.slice(0, -1) ?? []) : [];
}

/** 2 for "Address line 2", "Street2" and their like. */
export function addressLineNumber(path: Path): number | undefined {
  const header = path.at(-1)?.slice(0, MAX_HEADER_LENGTH) ?? '';
  const [, base, number] = /^(.*?)[\s_-]*(?:line|zeile|ligne)?[\s_#(-]*([1-6])\)?$/i.exec(header) ?? [];
  if (!number) return undefined;
  const meanings = meaningsOf([base || (/line/i.test(String(path)) ? 'address' : '')]);
  const isAddress = meanings.some(({ field }) => field === 'address' || field === 'street');
  return isAddress ? Number(number) : undefined;
}

/** Whether a flag with this header says that a shop is shown, and not that it is hidden. */
export function meansShown(path: Path): boolean {
  return /^(is)?(active|published|visible|enabled)$/.test(plainName(path.at(-1) ?? ''));
}

const ID_WORD =
  /^(id|uid|uuid|guid|identifier|ref|reference|code|codigo|cod|kod|kode|siret)$|(nummer|번호|番号|编[号码])$/;

export function looksLikeId([header = '']: Path): boolean {
  const isNamedSo = /\p{Lu}ID$/u.test(header) || ID_WORD.test(wordsOf(header).at(-1)?.normalize() ?? '');
  return isNamedSo && !isOthers(header) && !/^(GRID|PAID|VALID)$/.test(header);
}

const POSITION_WORD =
  /^(lat|lon|lng|long|latl[no]\w+|(lat|long)itud\w*|[ck]oord\w*|geo(m|metry|code|point)?|gps|wk[tb]|easting|northing|utm|[xy])$|[经纬]度|坐标/;

export function looksLikePosition(path: Path): boolean {
  const all = path.flatMap(wordsOf);
  return all.some((word) => POSITION_WORD.test(word)) || /^(location|position|point)\d?$/.test(all.join(''));
}
