import { PGlite } from '@electric-sql/pglite';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { describe, expect, test } from 'vitest';
import { LONGEST_WORD, UNSPACED } from '../../src/catalog/text/characters.js';
import { fold } from '../../src/catalog/text/fold.js';
import { isUnspaced, typedWords } from '../../src/catalog/text/words.js';
import { fileScope, postgresPort } from '../support/fixtures.js';
import { connect, createDatabase, databaseUrl } from '../support/postgres.js';
import { seeded } from '../support/random.js';

const scope = fileScope();
const sql = connect(scope, databaseUrl(postgresPort, await createDatabase(scope, postgresPort)));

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

const wordsInSql = async (text) =>
  (await sql`select breakwater.words_of(breakwater.fold_text(${text})) words`)[0].words;

describe('words', () => {
  test.each([
    ["Max's  Fanno-Creek (97201) & Co.", ['maxs', 'fanno', 'creek', '97201', 'co']],
    ['हिन्दी किताब', ['हिन्दी', 'किताब']],
    ['서울 김밥', ['서울', '김밥']],
    [`${'a'.repeat(30)} b`, ['a'.repeat(24), 'b']],
    ['𐐨'.repeat(30), ['𐐨'.repeat(24)]],
    ['% 🍺 _', []],
    ['', []],
  ])('of %j are its runs of letters, digits and marks', async (text, words) => {
    expect(typedWords(fold(text))).toEqual(words);
    expect(words.filter(isUnspaced)).toEqual([]);
    expect(await wordsInSql(text)).toEqual(words);
  });

  test('in a script without spaces are typed whole, and stored with every suffix', async () => {
    const text = 'ABCラーメン店2号 กิน';
    expect(typedWords(fold(text))).toEqual(['abc', 'らーめん店', '2', '号', 'กิน']);
    expect(typedWords(fold(text)).map(isUnspaced)).toEqual([false, true, false, true, true]);
    expect((await wordsInSql(text)).join(' ')).toBe('abc 2 น ิน กิน 号 店 ん店 めん店 ーめん店 らーめん店');
  });

  test('of null are null', async () => {
    expect(await wordsInSql(null)).toBeNull();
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

const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, 'gu');

/** What `words_of` should give. */
function storedWords(folded) {
  const spaced = typedWords(folded).filter((word) => !isUnspaced(word));
  const runs = folded.match(UNSPACED_RUN) ?? [];
  const suffixes = runs.flatMap((run) =>
    [...run].map((_, start, letters) => letters.slice(start, start + LONGEST_WORD).join('')),
  );
  return [...spaced, ...suffixes.reverse()];
}

const FOLD_ALL = `select folded, array_to_string(breakwater.words_of(folded), ' ') words
  from (select breakwater.fold_text(text) folded from json_array_elements_text($1::text::json) text offset 0) texts`;

async function disagreements(query, texts) {
  const rows = await query(FOLD_ALL, [JSON.stringify(texts)]);
  expect(rows).toHaveLength(texts.length);
  return texts.filter((text, index) => {
    const folded = fold(text);
    return rows[index].folded !== folded || rows[index].words !== storedWords(folded).join(' ');
  });
}

describe('SQL and TypeScript agree', () => {
  const inPostgres = (query, values) => sql.unsafe(query, values);
  const texts = randomTexts(5000);

  test('on every code point', async () => {
    const ascii = characters(1, 127).map((character) => `${character}A${character}${character}b${character}`);
    const all = chunks(EVERY_CHARACTER, 20).map((chunk) => chunk.join(''));
    expect(await disagreements(inPostgres, [...ascii, ...all])).toEqual([]);
  });

  test('on random text', async () => {
    const heapOfMarks = `ก${'\u0e49\u0e38'.repeat(333)}`;
    expect(await disagreements(inPostgres, [heapOfMarks, ...texts])).toEqual([]);
  });

  test('on the embedded database, whose Unicode is newer, whatever the search path', async () => {
    const db = await PGlite.create();
    scope.defer(() => db.close());
    await db.exec('create schema breakwater');
    const { sql: statements } = readMigrationFiles({ migrationsFolder: 'drizzle' }).find((migration) =>
      migration.sql[0].includes('fold_any_text'),
    );
    for (const statement of statements) await db.exec(statement);
    await db.exec(`
      create function public.btrim(text) returns text return 'wrong';
      create function public.array_remove(text[], text) returns text[] return array['wrong'];
      set search_path = public, pg_catalog`);
    // Tulu-Tigalari, which only newer versions compose.
    const recent = ['\u{11382}\u{113c9}', '\u{11383}'];
    const query = async (text, values) => (await db.query(text, values)).rows;
    expect(await disagreements(query, [...recent, ...texts.slice(0, 1000)])).toEqual([]);
  });

  test('on a lone surrogate', async () => {
    const [{ folded }] = await sql`select breakwater.fold_text(${'a\ud83d\u200b\ude00'}) folded`;
    expect(fold('a\ud83d\u200b\ude00')).toBe(folded);
  });

  test('that folded text folds to itself', () => {
    expect(texts.map(fold).filter((folded) => fold(folded) !== folded)).toEqual([]);
  });
});

test('what the order by name treats as equal stays equal, but for marks that it takes for a space', async () => {
  const changed = await sql`
    select letter, plain
    from string_to_table(${EVERY_CHARACTER.slice(0, 0x30000).join('')}, null) letter, breakwater.fold(letter) plain
    where plain <> letter`;
  expect(changed.length).toBeGreaterThan(6000);
  const parted = changed.filter(({ letter, plain }) => fold(`a${letter}b`) !== fold(`a${plain}b`));
  expect(parted.map(({ letter }) => letter).join('')).toBe('\u00ad´\u0384\u1fbd\u1fbf\u1ffd゛゜');
});
