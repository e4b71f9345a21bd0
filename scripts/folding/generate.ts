// Freezes the rules as a table, so that nodes on any version of Node fold alike.
//
//   npx tsx scripts/folding/generate.ts
import { writeFileSync } from 'node:fs';
import { PGlite } from '@electric-sql/pglite';
import { unaccent } from '@electric-sql/pglite/contrib/unaccent';
import { composingCharacters, foldCharacter, isSpacedLetter, isUnspacedLetter } from './rules.js';
import { type CharacterTable, typeScriptOf } from './sources.js';

const CHARACTERS = Array.from({ length: 0x110000 }, (_, code) => String.fromCodePoint(code)).filter(
  (character) => !/\p{Cs}/u.test(character),
);

async function unaccentRules(): Promise<Map<string, string>> {
  const db = await PGlite.create({ extensions: { unaccent } });
  await db.exec('create extension unaccent');
  const { rows } = await db.query<[string, string]>(
    `select chr(code), unaccent(chr(code)) from generate_series(1, 55295) code
     where unaccent(chr(code)) <> chr(code)`,
    [],
    { rowMode: 'array' },
  );
  await db.close();
  return new Map(rows);
}

function rangesOf(isMember: (character: string) => boolean): [number, number][] {
  const ranges: [number, number][] = [];
  for (const character of CHARACTERS.filter(isMember)) {
    const code = character.codePointAt(0) as number;
    const last = ranges.at(-1);
    if (last?.[1] === code - 1) last[1] = code;
    else ranges.push([code, code]);
  }
  return ranges;
}

const rules = await unaccentRules();
const decomposed = new Map(CHARACTERS.map((character) => [character, foldCharacter(character, rules)]));
const composing = composingCharacters(CHARACTERS, (character) => decomposed.get(character) === character);

const replacements = new Map<string, string>();
for (const [character, parts] of decomposed) {
  const folded = /[\u{10000}-\u{10ffff}]/u.test(parts) ? parts : parts.normalize('NFC');
  if (folded !== character && folded !== '')
    replacements.set(folded, (replacements.get(folded) ?? '') + character);
}

const table: CharacterTable = {
  unicodeVersion: process.versions.unicode as string,
  longestWord: 24,
  longestComposedRun: 200,
  replacements: [...replacements],
  dropped: rangesOf((character) => decomposed.get(character) === ''),
  composing: rangesOf((character) => composing.has(character)),
  spaced: rangesOf(isSpacedLetter),
  unspaced: rangesOf(isUnspacedLetter),
};
writeFileSync('src/search/text/characters.ts', typeScriptOf(table));
