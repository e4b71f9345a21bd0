import { shopFields } from '../../catalog/validation.js';
import { countryNamed } from '../../places/lands.js';
import type { Path } from '../files/record-file.js';
import type { Mapping } from '../mapping/mapping.js';
import { Misfit, readCode, readDegrees, readText } from './cells.js';
import { isEmptyGeometry, type Order, positionIn } from './position.js';
import { fitting, type Join, type RecordReader } from './record-reader.js';

const NUMBER_FIRST = 'US GB IE IM JE GG CA AU NZ FR LU MC ZA IN PK LK SG MY PH TH VN HK NG KE MA DZ TN';
const NUMBER_LAST =
  'DE AT CH LI NL BE DK NO SE FI IS EE LV LT PL CZ SK HU SI HR RS BA RO BG GR TR IT SM ES PT AD ' +
  'RU UA BY IL ID CN TW JP KR MX AR BR CL CO PE UY PY BO EC VE';
/** Headers of house numbers, and words in the names of streets, from languages that put the number last. */
const HEADER_OF_NUMBER_LAST = /haus|huis|altura|civico|stra(ss|ß)e|straat|calle|ulica|rua/i;
const STREET_OF_NUMBER_LAST =
  /(stra(ss|ß)e|str\.|weg|platz|gasse|allee|damm|ufer|markt|straat|laan|plein|gracht|kade|gatan|vägen|gade|vej|veien|katu|utca)$|^(calle|avenida|avda|carrer|paseo|via|viale|corso|piazza|rua|praça|ul|ulica|am|an der)[ .]|\p{sc=Cyrillic}|\p{sc=Greek}/iu;
const HOUSE_NUMBER = /^\d+ ?\p{L}?([-/]\d+\p{L}?)?$/u;

/** The lines of an address as one, with the house number if it has a column of its own. */
export function readAddress(record: RecordReader, { fields }: Mapping, country: unknown): string | null {
  const parse = (value: unknown): string | Misfit =>
    fitting(shopFields.address, readText(joinLines([value])));
  const address =
    record.take(fields.get('address'), parse, joinLines) ??
    record.take(fields.get('street'), parse, joinLines);
  const [path] = (address && record.find(fields.get('houseNumber'))) || [];
  if (!address || !path) return address;

  const number = readCode(record.at(path));
  if (typeof number !== 'string' || ` ${address.replace(/[,/]/g, ' ')} `.includes(` ${number} `))
    return address;
  const [street = '', ...rest] = address.split(', ');
  const headers = `${path} ${fields.get('street')}`;
  const code = (typeof country === 'string' && countryNamed(country)?.code) || '?';
  const soundsSo = HEADER_OF_NUMBER_LAST.test(headers) || STREET_OF_NUMBER_LAST.test(street);
  const isLast = NUMBER_LAST.includes(code) || (!NUMBER_FIRST.includes(code) && soundsSo);
  const space = /\p{sc=Han}$/u.test(street) ? '' : ' ';
  const line = isLast || !space ? street + space + number : `${number} ${street}`;
  return record.take([[path]], () => fitting(shopFields.address, [line, ...rest].join(', '))) ?? address;
}

/** Commas go between lines, and a space between a street and a bare house number. */
function joinLines(values: unknown[]): unknown {
  const [first] = values;
  if (values.length === 1 && typeof first === 'string' && !/[\r\n]/.test(first)) return first;
  const texts = values.flat().map((value) => readText(value ?? ''));
  if (!texts.every((text) => typeof text === 'string')) return first;
  const all = texts.flatMap((text) => text.split(/[\r\n]+/)).map((line) => line.trim().replace(/,$/, ''));
  const lines = [...new Set(all)].filter(Boolean);
  // A number belongs to the street before it, unless that has one, and otherwise to the street after it.
  const isNumber = (at: number): boolean => HOUSE_NUMBER.test(lines[at] ?? '');
  const joinsPrevious = (at: number): boolean => at > 0 && isNumber(at) && !/\d$/.test(lines[at - 1] ?? '');
  const isJoined = (at: number): boolean => joinsPrevious(at) || (isNumber(at - 1) && !joinsPrevious(at - 1));
  return lines.map((line, at) => (at === 0 ? '' : isJoined(at) ? ' ' : ', ') + line).join('');
}

type Location = Readonly<Record<'latitude' | 'longitude', number | null>>;

/** Lets `--map location=LAT+LON` name two columns. */
const joinHalves: Join = (values) => values.join(';');

const NOWHERE: Location = { latitude: null, longitude: null };

/** Half a location is none, and then both halves stay in the attributes. */
export function readLocation(record: RecordReader, { fields }: Mapping, order: Order): Location {
  const half = (field: 'latitude' | 'longitude'): { path: Path; degrees: number | Misfit } | undefined => {
    const path = record.find(fields.get(field))?.[0];
    return path && { path, degrees: fitting(shopFields[field], readDegrees(record.at(path))) };
  };
  const north = half('latitude');
  const east = half('longitude');
  if (typeof north?.degrees === 'number' && typeof east?.degrees === 'number') {
    record.remove(north.path);
    record.remove(east.path);
    const location = locationAt(north.degrees, east.degrees);
    if (location !== NOWHERE) return location;
  }
  for (const found of [north, east]) {
    if (found?.degrees instanceof Misfit) record.noteMisfit(found.path, found.degrees.reason);
    else if (found && !(north && east)) record.noteMisfit(found.path, 'is half a location');
  }
  return record.take(fields.get('location'), (value) => readPosition(value, order), joinHalves) ?? NOWHERE;
}

function readPosition(value: unknown, order: Order): Location | Misfit {
  const found = positionIn(value);
  if (!found && isEmptyGeometry(value)) return NOWHERE;
  const [x, y] = (found?.isOrdered || order === 'lon,lat' ? found?.pair : found?.pair.toReversed()) ?? [];
  const [latitude, longitude] = [fitting(shopFields.latitude, y), fitting(shopFields.longitude, x)];
  const fits = typeof latitude === 'number' && typeof longitude === 'number';
  return fits ? locationAt(latitude, longitude) : new Misfit('is not a location in degrees');
}

/** Files write 0, 0 for a place that is unknown. The real one is in the open sea. */
function locationAt(latitude: number, longitude: number): Location {
  return latitude === 0 && longitude === 0 ? NOWHERE : { latitude, longitude };
}
