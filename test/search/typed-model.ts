import { readFileSync } from 'node:fs';

/* The part of the model that reads typed words. It knows only the scripts and lands that made-up.ts uses. */

/** Keeps the result for each list of arguments. */
function remembered(work) {
  const known = new Map();
  return (a, b, c) => {
    const key = work.length === 1 ? a : `${a} ${b} ${c}`;
    if (!known.has(key)) known.set(key, work(a, b, c));
    return known.get(key);
  };
}

const listOf = (name) =>
  readFileSync(`data/words/${name}.txt`, 'utf8')
    .split('\n')
    .filter((line) => /^[^#]/.test(line))
    .map((line) => line.split(' '));
const [ANYWHERE, NAMES, PLURALS, STREETS] = ['anywhere', 'names', 'plurals', 'street-endings'].map(listOf);
const MINOR = listOf('minor').flat();

export const plain = (text) =>
  text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().replaceAll('ß', 'ss');
export const fold = remembered((text) =>
  plain(text ?? '')
    .replaceAll("'", '')
    .replace(/[-. ]+/g, ' ')
    .trim(),
);
const isUnspaced = (word) => /\p{sc=Han}/u.test(word);
export const wordsOf = remembered(
  (text) => fold(text).match(/\p{sc=Han}+|(?:(?!\p{sc=Han})[\p{L}\p{N}])+/gu) ?? [],
);
const formsOf = remembered((name) => [name, name?.replace(/[-.&]|(?<=\p{sc=Han}) +/gu, '')].map(fold));
export const postcodesOf = ({ postal_code }) => [fold(postal_code), fold(postal_code).replaceAll(' ', '')];
export const nameContains = ({ name }, text) => formsOf(name).some((each) => each.includes(fold(text)));

/** By trying every edit. Both are lists of letters. */
function isWithin(typed, word, typos, whole) {
  const at = typed.findIndex((letter, index) => letter !== word[index]);
  if (at < 0) return !whole || word.length - typed.length <= typos;
  if (typos === 0) return false;
  const [a, b] = [typed.slice(at), word.slice(at)];
  const isSwap = a.length > 1 && a[0] === b[1] && a[1] === b[0];
  return [[1, 1], [1, 0], [0, 1], ...(isSwap ? [[2, 2]] : [])].some(
    ([i, j]) => j <= b.length && isWithin(a.slice(i), b.slice(j), typos - 1, whole),
  );
}

const typosIn = remembered((typed) => {
  const letters = isUnspaced(typed) ? 0 : [...typed.replace(/\d/g, '')].length;
  return letters >= 9 ? 2 : letters >= 5 ? 1 : 0;
});
const isNear = remembered((typed, word, whole) =>
  isWithin([...typed], [...word], whole ? 1 : typosIn(typed), whole),
);

/** Each has the words that it takes up, by their places. */
const spellingsOf = remembered((query) => {
  const words = wordsOf(query);
  const spellings = words.map((text, from) => ({ from, to: from + 1, text, typed: true, inAddress: true }));
  for (let from = 0; from < words.length; from++) {
    for (let to = from + 1; to <= Math.min(from + 4, words.length); to++) {
      const joined = words.slice(from, to).join('');
      if (isUnspaced(joined)) break;
      const add = (text, inAddress, seams, whole = true) =>
        spellings.push({ from, to, text, seams, whole, inAddress });
      const seams = words
        .slice(from, to - 1)
        .map((_, at) => words.slice(from, from + at + 1).join('').length);
      if (to > from + 1) add(joined, true, seams, joined.length < 6);
      const mayGoOn = from > 0 && to === words.length && joined.length >= 4;
      for (const line of [...ANYWHERE, ...NAMES])
        for (const word of line.filter((each) => (mayGoOn ? each.startsWith(joined) : each === joined)))
          for (const other of line)
            if (other !== word && other !== joined) add(other, ANYWHERE.includes(line) && words.length > 1);
      for (const line of [...PLURALS, ...STREETS]) {
        const [long, short = ''] = line;
        for (const [ending, other] of [
          [long, short],
          ...(long.startsWith(short) && PLURALS.includes(line) ? [] : [[short, long]]),
        ]) {
          const text = joined.slice(0, -ending.length) + other;
          if (joined.endsWith(ending) && joined !== ending && Math.min(text.length, joined.length) >= 3)
            add(text, STREETS.includes(line), seams);
        }
      }
    }
  }
  return spellings;
});

/** Each way in which a text is several of these words written together, as a list of them. */
function splitsOf(spelling, words, { whole, isAddress }, heads = []) {
  const { text, seams = [] } = spelling;
  if (seams.includes(heads.join('').length)) return [];
  const rest = text.slice(heads.join('').length);
  if (isAddress && text.length < 6) return [];
  return words.flatMap((word) => {
    if (word[0] !== rest[0] || (word.length < 3 && heads.includes(word))) return [];
    if (isAddress && word.length < 2) return [];
    const mayBegin = !whole && !isAddress && text.length >= 6 && rest.length >= 3;
    if (word.startsWith(rest))
      return heads.length > 0 && (word === rest || mayBegin) ? [[...heads, word]] : [];
    const cutsNumber = /^\d\d$/.test(rest.slice(word.length - 1, word.length + 1));
    if (!rest.startsWith(word) || cutsNumber || heads.length === 7) return [];
    return splitsOf(spelling, words, { whole, isAddress }, [...heads, word]);
  });
}

function isIn(spelling, words, strict, isAddress) {
  const { text, typed } = spelling;
  const whole = strict.whole || spelling.whole;
  if (strict.asTyped && !typed) return false;
  if (isUnspaced(text)) return words.some((word) => (whole ? word.endsWith(text) : word.includes(text)));
  if (words.some((word) => (whole ? word === text : word.startsWith(text)))) return true;
  if (typed && strict.forgives && typosIn(text) > 0 && words.some((word) => isNear(text, word, !!whole)))
    return true;
  return !strict.asTyped && splitsOf(spelling, words, { whole, isAddress }).length > 0;
}

const withSign = (text) => [...wordsOf(text), ...(text?.includes('&') ? ['&'] : [])];
const nameWordsOf = remembered((name) => formsOf(name).flatMap(withSign));
const otherWords = new WeakMap();

function otherWordsOf(shop, categories) {
  if (!otherWords.has(shop)) {
    const texts = [shop.address, shop.area, shop.city, shop.region, shop.country, ...postcodesOf(shop)];
    const own = categories.filter(({ id }) => shop.category_ids.includes(id));
    otherWords.set(shop, [texts.flatMap(withSign), own.map(({ name }) => withSign(name))]);
  }
  return otherWords.get(shop);
}

function hasSpelling(shop, spelling, strict) {
  if (isIn(spelling, nameWordsOf(shop.name), strict)) return true;
  if (strict.inName) return false;
  const [address, categories] = otherWordsOf(shop, strict.categories);
  if (spelling.inAddress && isIn(spelling, address, strict, true)) return true;
  return categories.some((words) => isIn(spelling, words, strict));
}

/** The ways to cut a word without spaces into pieces of two or three characters. */
const cutsOf = (letters) =>
  letters.length === 0
    ? [[]]
    : [2, 3]
        .filter((size) => size <= letters.length)
        .flatMap((size) =>
          cutsOf(letters.slice(size)).map((rest) => [letters.slice(0, size).join(''), ...rest]),
        );
const piecesOf = remembered((text) => (isUnspaced(text) && [...text].length >= 4 ? cutsOf([...text]) : []));

/** `strict` has `categories` and `forgives`, and may have `inName`, `asTyped` and `whole`. */
export function hasQuery(shop, query, strict, from = 0) {
  if (wordsOf(query).length === 0) return nameContains(shop, query);
  const has = (spelling) =>
    hasSpelling(shop, spelling, strict) ||
    piecesOf(spelling.text).some((pieces) =>
      pieces.every((text) => hasSpelling(shop, { text, inAddress: true }, strict)),
    );
  return (
    from === wordsOf(query).length ||
    spellingsOf(query).some(
      (each) => each.from === from && has(each) && hasQuery(shop, query, strict, each.to),
    )
  );
}

export function rankOf(shop, { query, ...reading }) {
  const [typed, phrase, folded] = [wordsOf(query), fold(query), fold(shop.name)];
  if (typed.length === 0) return [folded === phrase, folded.startsWith(phrase), true].indexOf(true);
  const has = (strict) => hasQuery(shop, query, { ...reading, ...strict });
  const parts = [
    ...spellingsOf(query),
    ...typed
      .flatMap(piecesOf)
      .flat()
      .map((text) => ({ text })),
  ];
  const hasNoOtherWord = () =>
    wordsOf(shop.name).every((word) =>
      parts.some(
        (part) =>
          isIn(part, [word], { ...reading, whole: true }) ||
          splitsOf(part, nameWordsOf(shop.name), { whole: true }).flat().includes(word),
      ),
    );
  const [first = ''] = wordsOf(shop.name);
  const beginsNearly = () =>
    typed.length === 1 && typosIn(typed[0]) > 0 && folded.startsWith(first) && isNear(typed[0], first, false);
  if (has({ inName: true, asTyped: true, whole: true }))
    return (reading.forgives ? hasNoOtherWord() : folded === phrase) ? 0 : 1;
  if (has({ inName: true, whole: true }) && hasNoOtherWord()) return 1.5;
  if (has({ inName: true, asTyped: true }))
    return folded.startsWith(phrase) || (reading.forgives && beginsNearly()) ? 2 : 3;
  if (has({ inName: true, whole: true })) return 5;
  if (has({ inName: true })) return 6;
  if (new Set(typed).size > 1 && typed.some((word) => /^\d+$/.test(word)) && has({ whole: true }))
    return has({ whole: true, asTyped: true }) ? 6.25 : 6.5;
  const isPartlyInName =
    new Set(typed).size > 1 && parts.some((part) => hasSpelling(shop, part, { ...reading, inName: true }));
  return (isPartlyInName ? 7 : 9) + (has({ asTyped: true }) ? 0 : 1);
}

const without = (query, replace) =>
  query
    .split(' ')
    .map((token) =>
      wordsOf(token).every((word) => replace(word) === word) ? token : wordsOf(token).map(replace).join(' '),
    )
    .join(' ')
    .replace(/^[^\p{L}\p{N}]+ | [^\p{L}\p{N}]+$/gu, '');

/** The readings of a query, in the order in which they are tried. `count` takes one, and heeds no other filter. */
export function* readingsOf(typed, count) {
  yield* [false, true].map((forgives) => ({ query: typed, forgives }));
  const major = without(typed, (word) => (MINOR.includes(word) ? '' : word.replaceAll('店', ' ')));
  const query = wordsOf(major).length > 0 ? major : typed;
  if (query !== typed) yield* [false, true].map((forgives) => ({ query, forgives }));
  const words = [...new Set(wordsOf(query))];
  if (words.length < 2) return;
  const counts = words.map((word) => [
    word,
    count({ query: without(query, (each) => (each === word ? word : '')) }),
  ]);
  const unknown = counts.filter(([, shops]) => shops === 0).map(([word]) => word);
  if (unknown.length > 1) return;
  for (const [word, shops] of counts.sort(([, a], [, b]) => b - a)) {
    const rest = without(query, (each) => (each === word ? '' : each));
    const reading = { query: rest, forgives: unknown.length > 0 && unknown[0] !== word };
    const letters = wordsOf(rest).join('');
    if (count(reading) <= Math.max(shops, letters.length >= 4 || isUnspaced(letters[0]) ? 10 : 0))
      yield reading;
  }
}
