// Ways in which people type a shop that they have in mind. They are written apart from the product's word lists.
import { countryNamed, regionNamed } from '../../src/places/lands.js';
import { range } from '../../test/support/client.js';
import { withTypo } from './typing.js';

const pairsIn = (text) => text.split(/\s+/).map((pair) => pair.split('='));
const IN_NAMES =
  pairsIn(`co=company st=saint mt=mount bros=brothers dr=doctor mr=mister ft=fort inc=incorporated
  ltd=limited bbq=barbecue gebr=gebrüder hnos=hermanos n=north`);
const IN_STREETS =
  pairsIn(`st=street rd=road ave=avenue blvd=boulevard dr=drive ln=lane hwy=highway pkwy=parkway
  ct=court pl=place n=north s=south e=east w=west ste=suite av=avenida str=straße`);
const NUMBERS =
  pairsIn(`1=one 2=two 3=three 4=four 5=five 6=six 7=seven 8=eight 9=nine 10=ten 11=eleven 12=twelve
  13=thirteen 20=twenty 1st=first 2nd=second 3rd=third 4th=fourth 5th=fifth`);
const UMLAUTS = { ä: 'ae', ö: 'oe', ü: 'ue', Ä: 'Ae', Ö: 'Oe', Ü: 'Ue' };

/** Changes one of the words that `change` gives something for. Undefined if there is none. */
function withOneWord(text, random, change) {
  const words = text.split(' ');
  const changes = words.map((word, at) => [at, change(word, words[at + 1])]).filter(([, to]) => to);
  return changes.length > 0 ? words.with(...random.pick(changes)).join(' ') : undefined;
}

const swapped = (pairs) => (word) => {
  const plain = word.toLowerCase().replace(/[.,]$/, '');
  return pairs.find((pair) => pair.includes(plain))?.find((other) => other !== plain);
};

const isWord = (word, letters) => word?.length >= letters && /^\p{L}+$/u.test(word);
const firstWords = ({ name }) => name.split(' ').slice(0, 2).join(' ');

/** Each gives nothing, or the name itself, for a shop that it does not suit. */
export const HARD_SPELLINGS = {
  'Two words joined': ({ name }, random) =>
    withOneWord(name, random, (word, next) => isWord(word, 2) && isWord(next, 2) && `${word}\0`)?.replace(
      '\0 ',
      '',
    ),
  'All words joined': ({ name }) => name.replaceAll(' ', ''),
  'A word split': ({ name }, random) =>
    withOneWord(name, random, (word) => {
      const at = 3 + random.below(Math.max(word.length - 5, 1));
      return isWord(word, 7) && `${word.slice(0, at)} ${word.slice(at)}`;
    }),
  'A space before an inner capital': ({ name }) => name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'),
  '"and" and &': ({ name }) =>
    name.includes('&') ? name.replace(/ ?& ?/, ' and ') : name.replace(' and ', ' & '),
  'A name abbreviated or in full': ({ name }, random) => withOneWord(name, random, swapped(IN_NAMES)),
  'A street abbreviated or in full': ({ address, city }, random) => {
    const street = address && city && withOneWord(address, random, swapped(IN_STREETS));
    return street && `${street} ${city}`;
  },
  'A plural or a singular': ({ name }, random) =>
    withOneWord(name, random, (word) => {
      if (!/^[a-z]{3,}$/i.test(word) || /(ss|ing)$/i.test(word)) return undefined;
      if (/s$/i.test(word)) return word.replace(/ies$/i, 'y').replace(/s$/i, '');
      return `${word.replace(/(?<![aeou])y$/i, 'ie').replace(/(x|sh|ch)$/i, '$1e')}s`;
    }),
  'A number in digits or letters': ({ name }, random) => withOneWord(name, random, swapped(NUMBERS)),
  '"ue" for ü': ({ name }) => name.replace(/[äöü]/gi, (letter) => UMLAUTS[letter]),
  "With its region's code or name": (shop) => {
    const country = shop.region && countryNamed(shop.country ?? '');
    const region = country && regionNamed(shop.region, country);
    return region?.code && `${firstWords(shop)} ${shop.region === region.code ? region.name : region.code}`;
  },
  'With "the" before it': ({ name }) => !/^the /i.test(name) && `the ${name}`,
  'With "in" and its town': (shop) => shop.city && `${firstWords(shop)} in ${shop.city}`,
  'With a word that it lacks': ({ name }, random) =>
    `${name} ${random.pick(['shop', 'bar', 'restaurant', 'taproom', 'store', 'downtown'])}`,
  'A typo': ({ name }, random) =>
    withOneWord(name, random, (word) => isWord(word, 4) && withTypo(word, random)),
  'A typo, and words joined': ({ name }, random) => {
    const [first, second, ...rest] = name.split(' ');
    return isWord(first, 3) && isWord(second, 3) && [withTypo(first + second, random), ...rest].join(' ');
  },
};

/** One to three runs of keys. */
export const nonsense = (random) =>
  range(0, 1 + random.below(3))
    .map(() =>
      range(0, 6 + random.below(5))
        .map(() => random.pick([...'abcdefghijklmnopqrstuvwxyz']))
        .join(''),
    )
    .join(' ');
