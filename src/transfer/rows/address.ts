import { shopFields } from '../../catalog/validation.js';
import { countryNamed } from '../../places/lands.js';
import type { Mapping } from '../mapping/mapping.js';
import { type Misfit, readCode, readText } from './cells.js';
import { fitting, type RecordReader } from './record-reader.js';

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
  const lines = [
    ...new Set(texts.flatMap((text) => text.split(/[\r\n]+/)).map((line) => line.trim().replace(/,$/, ''))),
  ].filter(Boolean);
  // A number belongs to the street before it, unless that has one, and otherwise to the street after it.
  const joinsPrevious = (index: number): boolean =>
    index > 0 && HOUSE_NUMBER.test(lines[index] ?? '') && !/\d$/.test(lines[index - 1] ?? '');
  const joinsNext = (index: number): boolean =>
    HOUSE_NUMBER.test(lines[index] ?? '') && !joinsPrevious(index);
  return lines
    .map(
      (line, index) => (index === 0 ? '' : joinsPrevious(index) || joinsNext(index - 1) ? ' ' : ', ') + line,
    )
    .join('');
}
