import { expect, test } from 'vitest';
import { atOnce } from '../../src/search/steps.js';
import { LetterTree } from '../../src/search/structures/letter-tree.js';
import { sequence } from '../../src/search/structures/lists.js';
import { hasRow, leavesFor, MAX_SEGMENT_ROWS } from '../../src/search/structures/masks.js';
import { rankNumbers } from '../../src/search/structures/ranking.js';
import { TermsBuilder } from '../../src/search/structures/terms.js';
import { sortedNumbers } from '../../src/search/structures/text-sort.js';
import { TextsBuilder } from '../../src/search/structures/texts.js';
import { findNear } from '../../src/search/structures/typos.js';
import { range } from '../support/client.js';
import { seeded } from '../support/random.js';

// These reach sizes and densities that would be slow to set up through the API.

const random = seeded(23);
const compare = (a, b) => (a > b) - (a < b);
const textOf = (letters, most) =>
  range(0, random.below(most + 1))
    .map(() => random.pick(letters))
    .join('');

function packed(texts) {
  const builder = new TextsBuilder();
  for (const text of texts) builder.add(text);
  return builder;
}

test.each([0, 1, 2, 60_000])('%i texts are sorted, with equal ones in their own order', (count) => {
  const texts = range(0, count).map(() => textOf('ab\0\uffff', 7));
  const sorted = atOnce(sortedNumbers(packed(texts).sortable()));
  expect(sorted.join()).toBe(
    range(0, count)
      .sort((a, b) => compare(texts[a], texts[b]))
      .join(),
  );
});

test.each([1, -1])('numbers times %i are ranked, with none last and ties by id', (sign) => {
  const values = Float64Array.from(range(0, 40_000), () =>
    random.pick([0, -0, Number.NaN, 1e308, random.next()]),
  );
  const keyOf = (row) => (Number.isNaN(values[row]) ? Number.POSITIVE_INFINITY : sign * values[row]);
  const ranking = atOnce(rankNumbers(values, sign, sequence(values.length)));
  const expected = range(0, values.length).sort((a, b) => compare(keyOf(a), keyOf(b)));
  expect(ranking.rows.join()).toBe(expected.join());
  expect(expected.filter((row, rank) => ranking.sortKeyAt(rank) !== keyOf(row))).toEqual([]);
});

test('a prefix marks the rows of its terms, up to the last row of a full segment', () => {
  const words = range(0, 50).map(() => textOf('ab', 5));
  const wordOfRow = range(0, MAX_SEGMENT_ROWS).map(() => random.pick(words));
  const builder = new TermsBuilder();
  for (const word of wordOfRow) {
    builder.add(word);
    builder.endShop();
  }
  const [terms] = atOnce(builder.build(sequence(MAX_SEGMENT_ROWS)));
  for (const prefix of ['', 'a', 'ba', 'bbbbb', 'c']) {
    const mask = new Int32Array(leavesFor(MAX_SEGMENT_ROWS));
    terms.mark(mask, ...terms.startingWith(prefix));
    expect(wordOfRow.findIndex((word, row) => word.startsWith(prefix) !== hasRow(mask, row))).toBe(-1);
  }
});

/** By trying every edit. */
function isWithin(a, b, typos) {
  if (typos < 0 || a === '' || b === '') return a.length + b.length <= typos;
  if (a[0] === b[0]) return isWithin(a.slice(1), b.slice(1), typos);
  const isSwap = a[0] === b[1] && a[1] === b[0];
  return [[1, 1], [1, 0], [0, 1], ...(isSwap ? [[2, 2]] : [])].some(([i, j]) =>
    isWithin(a.slice(i), b.slice(j), typos - 1),
  );
}

test('typos are found in a dictionary so dense that most words are near one another', () => {
  const words = [...new Set(range(0, 400).map(() => `${random.pick('abc')}${textOf('abc', 7)}`))].sort();
  const tree = atOnce(LetterTree.of(atOnce(packed(words).build(sequence(words.length)))));
  for (const _ of range(0, 120)) {
    const [typed, typos] = [`${textOf('abcd', 4)}${random.pick(['abc', 'cab', 'bba'])}`, 1 + random.below(2)];
    const [begun, whole] = [new Set(), []];
    findNear(tree, typed, typos, {
      onBeginning: (from, to) => range(from, to - from).map((word) => begun.add(words[word])),
      onWhole: (word) => whole.push(words[word]),
    });
    expect([[...begun], whole], `${typed} ${typos}`).toEqual([
      words.filter((word) => range(1, word.length).some((end) => isWithin(typed, word.slice(0, end), typos))),
      words.filter((word) => isWithin(typed, word, 1)),
    ]);
  }
});
