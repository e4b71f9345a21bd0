const NOT_ASCII = /[^\0-~]/;
const ACCENTS = /[\u0300-\u036f]/g;
/** Letters that Unicode does not take apart into a plain one and an accent. */
const PLAIN_FORMS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  ħ: 'h',
  ı: 'i',
  ə: 'e',
  ς: 'σ',
  臺: '台',
};
const HAS_PLAIN_FORM = new RegExp(`[${Object.keys(PLAIN_FORMS).join('')}]`, 'g');

/** The words of a name, without case, accents or apostrophes. The files in data/ are made with it, so a change here needs them made again. */
export function nameWords(name: string): string[] {
  const lower = name.toLowerCase();
  if (!NOT_ASCII.test(lower)) return lower.replace(/['`]/g, '').match(/[a-z\d]+/g) ?? [];
  const plain = lower
    .replace(/['`´‘’ʻʼʾʿ]/g, '')
    .normalize('NFKD')
    .toLowerCase()
    .replace(ACCENTS, '')
    .replace(HAS_PLAIN_FORM, (letter) => PLAIN_FORMS[letter] as string);
  return plain.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

/** What names of places are compared by. "La Crosse" and "Lacrosse" have the same key, and so have "U.S." and "US". */
export function nameKey(name: string): string {
  return nameWords(name).join('');
}
