import { describe, expect, test } from 'vitest';
import { fold } from '../../src/search/text/fold.js';
import { sortedFormOf } from '../../src/search/text/names.js';
import { cutWord, isUnspaced, wordsOf } from '../../src/search/text/words.js';
import { seeded } from '../support/random.js';

const ALIKE = {
  'spaces at the ends or doubled': ['kelp kiosk', ' Kelp  Kiosk ', 'kelp\t\u00a0kiosk\n', 'kelp\u3000kiosk'],
  apostrophes: ['wrens', ...[..."'`´‘’ʼʻ′＇"].map((mark) => `Wren${mark}s`)],
  'hyphens and full stops': [
    'st elmo',
    'St. Elmo',
    'St.Elmo.',
    'St-Elmo',
    'St – Elmo',
    'St\u2011Elmo',
    'St。Elmo',
  ],
  'invisible characters': [
    'fischhalle',
    ...[...'\u00ad\u200b\u200d\u200e\u2060\ufeff\ufe0f\u0001'].map((c) => `Fisch${c}halle`),
  ],
  'accents, composed or not': ['cafe pho', 'Café Phở', 'Café Phở'.normalize('NFD')],
  'Latin letters': ['strasse lodz oresund aeble istanbul', 'STRAẞE Łódź Øresund Æble İstanbul'],
  'width and style': ['cafe 24', 'Ｃａｆｅ　２４', '𝓒𝓪𝓯𝓮 ②④'],
  'digits of any script': ['2049', '٢٠٤٩', '۲۰۴۹', '२०४९', '๒๐๔๙'],
  Greek: ['οδοσ', 'ΟΔΟΣ', 'Οδός', 'ὁδός'],
  Cyrillic: ['елка', 'Ёлка', 'ё\u0301лка'],
  Georgian: ['პური', 'ᲞᲣᲠᲘ'],
  'Arabic vowels and stretching': ['مطعم', 'مَطْعَم', 'مطـــعم', 'ﻣﻄﻌﻢ'],
  'forms of alef': ['اسواق', 'أسواق', 'إسواق', 'آسواق', 'ٱسواق'],
  'forms of yeh': ['مقهي', 'مقهى', 'مقهی'],
  'forms of kaf and heh': ['كافه', 'کافه', 'كافة', 'کافہ'],
  'a Persian half space': ['كتابفروشي', 'کتاب\u200cفروشی'],
  'Hebrew points and final letters': ['שלומ', 'שלום', 'שָׁלוֹם'],
  'the Hindi nukta': ['पिज्जा', 'पिज़्ज़ा', 'पि\u095b्\u095bा'],
  kana: ['がもめ', 'ガモメ', 'ｶﾞﾓﾒ', 'カ\u3099モメ', 'か゛もめ'],
  'Hangul, composed or not': ['김밥', '김밥'.normalize('NFD')],
  'Thai marks in either order': ['ก\u0e38\u0e49ง', 'ก\u0e49\u0e38ง'],
  'Tamil vowels of two parts': ['க\u0bcaடி', 'க\u0bc6\u0bbeடி'],
};

describe('folding', () => {
  test.each(Object.entries(ALIKE))('ignores %s', (_, texts) => {
    expect(texts.map(fold)).toEqual(texts.map(() => texts[0]));
  });

  test.each([
    ['Japanese voicing', 'パン', 'はん'],
    ['one voicing mark for the other', 'パン', 'バン'],
    ['small kana', 'びょういん', 'びよういん'],
    ['a long vowel', 'ビール', 'ビル'],
    ['Thai vowels', 'กิน', 'กน'],
    ['Thai tones', 'ข้าว', 'ขาว'],
    ['Hindi vowels', 'कुल', 'कल'],
    ['Khmer vowels', 'ទឹក', 'ទក'],
    ['the last letter of a Korean syllable', '각', '가'],
    ['other punctuation', '100% a_b', '100 a b'],
  ])('keeps %s', (_, text, other) => {
    expect(fold(text)).not.toContain(fold(other));
  });
});

const typedWords = (folded) => wordsOf(folded).map(cutWord);

describe('words', () => {
  test.each([
    ["Max's  Fanno-Creek (97201) & Co.", ['maxs', 'fanno', 'creek', '97201', 'co']],
    ['हिन्दी किताब', ['हिन्दी', 'किताब']],
    ['서울 김밥', ['서울', '김밥']],
    [`${'a'.repeat(30)} b`, ['a'.repeat(24), 'b']],
    ['𐐨'.repeat(30), ['𐐨'.repeat(24)]],
    ['% 🍺 _', []],
    ['', []],
  ])('of %j are its runs of letters, digits and marks', (text, words) => {
    expect(typedWords(fold(text))).toEqual(words);
    expect(words.filter(isUnspaced)).toEqual([]);
  });

  test('in a script without spaces are whole runs', () => {
    const text = 'ABCラーメン店2号 กิน';
    expect(typedWords(fold(text))).toEqual(['abc', 'らーめん店', '2', '号', 'กิน']);
    expect(typedWords(fold(text)).map(isUnspaced)).toEqual([false, true, false, true, true]);
  });
});

const characters = (first, last) =>
  Array.from({ length: last - first + 1 }, (_, index) => String.fromCodePoint(first + index));
const EVERY_CHARACTER = [...characters(1, 0xd7ff), ...characters(0xe000, 0x10ffff)];
const chunks = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );

/** Short texts that mix a few blocks of Unicode, so that marks meet the letters they belong to. */
function randomTexts(count) {
  const random = seeded(14);
  const assigned = EVERY_CHARACTER.filter((character) => /[^\p{Cn}\p{Co}\p{Ideographic}]/u.test(character));
  const blocks = chunks(assigned, 96);
  const usual = [characters(32, 126), [..." -.'ab"], characters(0x3041, 0x30ff), characters(0x1100, 0x11c2)];
  return Array.from({ length: count }, () => {
    const pools = Array.from({ length: 1 + random.below(3) }, () =>
      random.pick(random.pick([usual, blocks.slice(0, 50), blocks])),
    );
    return Array.from({ length: random.below(40) }, () => random.pick(random.pick(pools))).join('');
  });
}

test('folded text folds to itself', () => {
  const heapOfMarks = `ก${'\u0e49\u0e38'.repeat(8)}`;
  const texts = [heapOfMarks, ...randomTexts(5000)];
  expect(texts.map(fold).filter((folded) => fold(folded) !== folded)).toEqual([]);
});

test('ASCII is folded, split and sorted alike with and without other text beside it', () => {
  const random = seeded(23);
  const texts = characters(1, 127).flatMap((character) => [
    `${character}A${character}${character}b${character}`,
    Array.from({ length: 6 }, () => random.pick([character, ...' aZ9'])).join(''),
  ]);
  for (const text of texts) {
    const beside = fold(`${text} é`);
    expect(`${fold(text)} e`.trim(), text).toBe(beside);
    expect([...wordsOf(fold(text)), 'я'], text).toEqual(wordsOf(`${fold(text)} я`));
    expect(`${sortedFormOf(text)}e`, text).toBe(sortedFormOf(`${text}é`));
  }
});
