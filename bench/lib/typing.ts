import { clusteredShopOf } from './clustered-shops.js';

const firstWord = (text) => text.split(' ')[0];
const tradeOf = (name) => name.split(' ').at(-1);

export function withTypo(word, random) {
  const at = random.below(word.length - 1);
  const [a, b] = word.slice(at);
  return word.slice(0, at) + random.pick([b + a, b, `x${b}`, `${a}x${b}`]) + word.slice(at + 2);
}

/** What a visitor types who has this shop in mind. */
export const TYPED = {
  'The first 2 to 12 letters of a name': ({ name }, random) => ({
    query: name.slice(0, 2 + random.below(11)),
  }),
  'A whole name': ({ name }) => ({ query: name }),
  'A name and a town': ({ name, city }) => ({ query: `${firstWord(name)} ${city}` }),
  'A town or a postcode': ({ city, postalCode }, random) => ({ query: random.pick([city, postalCode]) }),
  'A trade and a town': ({ name, city }) => ({ query: `${tradeOf(name)} ${city}` }),
  'A trade, nearest first': ({ name, location }) => ({ query: tradeOf(name), near: location }),
  'A word with a typo': ({ name }, random) => ({ query: withTypo(firstWord(name), random) }),
  'A name with two typos': ({ name }, random) => ({
    query: name
      .split(' ')
      .map((word, place) => (place < 2 ? withTypo(word, random) : word))
      .join(' '),
  }),
};

/** Each kind as often as the next. */
export const anyTyped = (id, random) => random.pick(Object.values(TYPED))(clusteredShopOf(id), random);
