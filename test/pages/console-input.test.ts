import { expect, test } from 'vitest';
import { readRows, rowsOf } from '../../pages/console/editor/attribute-rows.js';
import { changesOf, inputOf } from '../../pages/console/editor/changes.js';
import { readNumber, splitPosition } from '../../pages/console/editor/numbers.js';
import { cleanToken } from '../../pages/console/session/token.js';
import { range } from '../support/client.js';
import { seeded } from '../support/random.js';

test.each([
  '“ab-c1”',
  'ab-c1’',
  '"ab-c1"',
  '`ab-c1`',
  ' \u00a0ab-c1\r\n',
  '\ufeffab\u200b-c\u00ad1\u200e',
  'ab-\n  c1',
  'Bearer ab-c1',
  '"Authorization: bearer ab-c1"',
  "ADMIN_TOKEN='ab-c1'",
])('the token in %j is found', (pasted) => {
  expect(cleanToken(pasted)).toBe('ab-c1');
});

test('a token keeps its own punctuation, and what no header can hold is named', () => {
  expect(cleanToken(`a"b'c=`)).toBe(`a"b'c=`);
  expect(() => cleanToken('ab–c1')).toThrow('“–”');
  expect(() => cleanToken('“ ”')).toThrow('Enter a key');
});

test.each([
  ['4,5', 'any', 4.5],
  ['0,125', 'any', 0.125],
  ['1234,567', 'any', 1234.567],
  ['45,515', 'small', 45.515],
  [' −１２．５ ', 'small', -12.5],
  ['1e-7', 'small', 1e-7],
  ['0', 'whole', 0],
  [' ', 'whole', null],
  ['1,200', 'any', 'Write 1200 or 1.200'],
  ['1.200,50', 'any', 'thousands separators'],
  ['12 EUR', 'any', 'without units'],
  ['0x10', 'any', 'Write a number'],
  ['1e999', 'any', 'too large'],
  ['1.200', 'whole', 'whole number'],
  ['1,200', 'whole', 'whole number'],
  ['3000000000', 'whole', 'too large'],
])('%j as a number of the kind %s gives %j', (text, kind, expected) => {
  const read = () => readNumber(text, kind, 'field');
  if (typeof expected === 'string') expect(read).toThrow(expected);
  else expect(read()).toBe(expected);
});

test('a decimal comma is not taken for a pair of coordinates', () => {
  expect(splitPosition('45.5152, -122.6784')).toEqual(['45.5152', '-122.6784']);
  expect(splitPosition('45,5152')).toBeUndefined();
});

test.each([
  [{ name: 'a', text: 'x' }, 'Another attribute'],
  [{ name: ' ', text: 'x' }, 'Give it a name'],
  [{ name: 'b', text: '{x', isJson: true }, 'not JSON'],
  [{ name: 'b', text: '[12345678901234567890]', isJson: true }, 'lose digits'],
  [{ name: 'b', text: 'null', isJson: true }, 'Remove the attribute'],
])('the attribute %j is refused', (row, message) => {
  expect(() => readRows([...rowsOf({ a: 1 }), row], { a: 1 })).toThrow(message);
});

test('editing one attribute sends that one alone, whatever the others hold', () => {
  const random = seeded(17);
  const names = ['', ' a', 'a', 'a.b', '__proto__', 'constructor', '1', 'x\ny'];
  const values = [null, '', '007', 'null', 'a\r\nb ', 1e300, 0.1 + 0.2, false, [], { deep: [{ er: null }] }];
  for (const _ of range(0, 300)) {
    const before = Object.fromEntries(
      names.filter(() => random.chance(0.6)).map((name) => [name, random.pick(values)]),
    );
    const rows = rowsOf(before);
    const [removed] = rows.splice(random.below(rows.length), 1);
    const after = readRows([...rows, { name: 'added', text: '1', isJson: false }], before);
    const expected = [['added', '1'], ...(removed ? [[removed.name, null]] : [])];
    const { mergeAttributes } = inputOf(changesOf({ attributes: before }, { attributes: after }));
    expect(Object.entries(mergeAttributes).sort()).toEqual(expected.sort());
  }
});
