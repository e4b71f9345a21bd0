import { countryNamed, regionsNamed } from '../../places/lands.js';
import { isKnownTown } from '../../places/towns.js';
import { isBlank, Link, type Path, type Values, valueAt } from '../files/record-file.js';
import { readRating } from '../rows/cells.js';
import { type Field, headersOf, plainName } from './column-names.js';
import { isOthers, looksLikeId, wordsOf } from './header-words.js';

/** A column is judged by so many of its different values, of which this share must agree. */
const [JUDGED, SHARE] = [40, 0.65];
/** Fewer different values than this may look like anything by chance. */
const ENOUGH = 3;

const WEB_ADDRESS = /^(https?:\/\/|www\.)\S+$|^([a-z\d-]+\.)+[a-z]{2,6}(\/\S*)?$/i;
const NOT_OWN_SITE =
  /\.(jpe?g|png|gif|webp|svg|pdf)\b|\b(facebook|instagram|twitter|x|tiktok|youtube|google\w*|goo|wiki[pm]edia|openstreetmap|osm|yelp|tripadvisor|foursquare)\.\w/i;
const STREET =
  /\b(st|street|rd|road|ave?|avenue|lane|ln|dr|drive|way|blvd|hwy|highway|pkwy|square|place|rue|boulevard|chemin|route|calle|avenida|carrer|paseo|rua|via|viale|corso|piazza|ul|ulica|jl|jalan|cad|sok)\b|(stra(ss|ß)e|str\.|weg|platz|gasse|allee|markt|ufer|damm|straat|laan|plein|gracht|gatan?|vägen|gade|vej|veien|katu|tie|utca)\s|(^|\s)(ул|улица|вул|пр-т|проспект)[. ]|[로길동] ?\d|[路街道巷]\s?\d|[町丁区][^\d]{0,8}\d|\d[号號]/iu;
const DIALLED = /^(\+\d+[ (-]|\+\d{10}|\(\d+\)|0\d{1,4}[ /-]\d.{5,}|\d{3}([ .-])\d{3}\2\d{4}$|1[3-9]\d{9}$)/;
const CODE = /^\{?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\}?$|^[a-z]{1,5}[-_]?\d{3,}$/i;
const DATE = /^\d{4}[-./]\d\d?[-./]\d\d?|^\d\d?[-./]\d\d?[-./]\d{4}/;

type Test = (text: string) => boolean;
type Lookalikes = { all: Path[]; sure: Path | undefined };

const like = (pattern: RegExp): Test => RegExp.prototype.test.bind(pattern);
const isPhone: Test = (text) => /^[+(]*(\d[ ()./-]{0,3}){7,15}($|[,;x])/.test(text) && !DATE.test(text);
const isRating: Test = (text) => Number(readRating(text)) <= 5;
const isStreetAndNumber: Test = (text) => STREET.test(text) && /\d/.test(text);
const isRegion: Test = (text) => regionsNamed(text).length > 0;

/** For each field: what its values can be, and what hardly any other's are. Earlier fields choose first. */
const LOOKS: Partial<Record<Field, [can: Test, only?: Test]>> = {
  website: [(text) => WEB_ADDRESS.test(text) && !NOT_OWN_SITE.test(text), like(/^(http|www\.)/i)],
  phone: [isPhone, like(DIALLED)],
  openHours: [like(/\d\s*(h|[ap]m)?\s*([-–~～]|to)\s*\d/i), like(/\d[:h]\d\d\D{1,6}\d\d?[:h]\d\d/)],
  address: [(text) => STREET.test(text) || /\p{L}.*\d|\d.* \p{L}/u.test(text), isStreetAndNumber],
  postalCode: [like(/^(?=.*\d)[A-Z\d][A-Z\d -]{2,9}$/i), like(/^[A-Z]{1,2}\d[A-Z\d]? \d[A-Z][A-Z\d]$/)],
  country: [(text) => countryNamed(text) !== undefined, like(/.{4}/)],
  region: [isRegion, (text) => text.length > 3 && !isKnownTown(text, 50_000)],
  city: [(text) => isKnownTown(text), (text) => /.{4}|[^ -~]/.test(text) && isKnownTown(text, 2000)],
  reviewCount: [like(/^\(?\d[\d,.]*\D{0,12}$/)],
  rating: [isRating, like(/[★⭐]|star|\/ ?5$/i)],
  externalId: [like(/^[^\s.]{1,80}$/), like(CODE)],
};

/** What is too little to read a column by, and enough to warn of it. */
const SUSPECTS: Partial<Record<Field, (texts: string[], most: (test: Test) => boolean) => boolean>> = {
  // Whole numbers up to 5 are as often a level of price, or a count.
  rating: (texts, most) => most(like(/^[1-5]([.,]\d\d?)?分?$/)) && texts.some(like(/\D/)),
  location: (_, most) => most(like(/^-?1?\d?\d[.,]\d{4,}$/)),
  address: (texts, most) =>
    most(like(/^\p{L}\D{3,} \d{1,4}\p{L}?(,|$)|^\d{1,5},? \p{L}+ \p{L}/u)) &&
    areIds(texts.map((text) => text.replace(/\d/g, ''))),
};

export const FIELDS_WITH_LOOKS = Object.keys(LOOKS) as Field[];

export function valuesOf(path: Path, sample: readonly Values[]): unknown[] {
  return sample.map((values) => valueAt(values, path)).filter((value) => !isBlank(value));
}

/** A few repeats are faults of the file. Many mean that it is the id of something else. */
export function areIds(values: unknown[]): boolean {
  return new Set(values.map(String)).size >= 0.9 * values.length - (values.length > 3 ? 1 : 0);
}

/** The columns that look like a field, and the one among them, if any, that is sure enough to be read as it. */
export function lookalikes(field: Field, columns: readonly Path[], sample: readonly Values[]): Lookalikes {
  const [can, only] = LOOKS[field] ?? [];
  const found = columns.flatMap((path) => {
    const values = path.includes('0') ? [] : valuesOf(path, sample);
    const texts = [...new Set(values.slice(0, 5 * JUDGED).map(textOf))].slice(0, JUDGED);
    const most = (test?: Test): boolean =>
      texts.filter((text) => text && test?.(text)).length > SHARE * texts.length;
    const isFull = values.length >= 0.9 * sample.length;
    const countsRows = most((text) => texts[Number(text) - 1] === text);
    if (field === 'externalId' && (!isFull || countsRows || !areIds(values))) return [];
    const [isHinted, fits] = [hints(path, field, texts.length), most(can)];
    const shows = fits && most(only);
    // No list has every village, and no pattern every address.
    const isWordy =
      /^(city|address)$/.test(field) && most(like(/^\p{L}{2}\D*$/u)) && hints(path, field, 0, true);
    if (!shows && !(isHinted && fits) && !isWordy && !SUSPECTS[field]?.(texts, most)) return [];
    const isOwn = !path.some((key) => isOthers(key, field));
    const isEnough = texts.length >= ENOUGH || (isFull && field === 'address');
    return [{ path, score: isOwn ? 2 * Number(isHinted && fits) + Number(shows && isEnough) : 0 }];
  });
  const [best, rival] = found.toSorted((a, b) => b.score - a.score);
  // Of two that are plainly addresses or phones, either is right.
  const isSure = best && (best.score > (rival?.score ?? 0) || (best.score === 3 && field !== 'openHours'));
  return { all: found.map(({ path }) => path), sure: isSure ? best.path : undefined };
}

/** Whether one of the field's usual headers is inside this one, as `addr` is in ROADADDR. A short one must be a whole word. */
function hints(path: Path, field: Field, count: number, asWord: boolean = false): boolean {
  const [header, words] = [plainName(path.at(-1) ?? ''), wordsOf(path.at(-1) ?? '')];
  // It takes many different values to show that a code is no class or district.
  if (field === 'externalId')
    return /^(handle|slug|key|permalink)$/.test(header) || (count >= 10 && looksLikeId(path.slice(-1)));
  const isIn = (name: string): boolean =>
    (asWord || /^[a-z]{0,3}$/.test(name) ? words : header).includes(name);
  return headersOf(field).some(isIn) || (field === 'address' && headersOf('street').some(isIn));
}

export function textOf(value: unknown): string {
  if (value instanceof Link) return value.url;
  return typeof value === 'object' ? '' : String(value).slice(0, 300).trim();
}
