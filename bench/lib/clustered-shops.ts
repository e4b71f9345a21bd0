// Shops with the shape of a real list of 9,400 breweries. More shops make the same towns denser.
import { seeded } from '../../test/support/random.js';
import { CATEGORIES, categoryOf } from './shops.js';
import { normal, weighted } from './skew.js';

export const METERS_PER_DEGREE = 111_195;

/** Each has its share of the towns, its middle, and its spread in km. */
const LANDS = [
  ['United States', 36, 39, -81, 450],
  ['United States', 14, 41, -96, 500],
  ['United States', 15, 41, -120, 450],
  ['Deutschland', 15, 49.5, 10.5, 170],
  ['België', 6, 51, 4.5, 60],
  ['Australia', 6, -33, 147, 400],
  ['New Zealand', 2, -40, 174, 170],
  ['Ireland', 2, 53, -7, 110],
  ['Suomi', 1, 62, 25, 150],
  ['South Africa', 1, -31, 24, 350],
  ['日本', 2, 35.5, 137, 200],
];
const TRADES = [
  'Brewing Company',
  'Brewery',
  'Bakery',
  'Books',
  'Kitchen',
  'Cycles',
  'Market',
  'Café',
  'Bräu',
];
const ONSETS = 'b b br c ch cr d f fl g gr h j k l l m m n p r r s s sh st t tr v w w z'.split(' ');
const VOWELS = 'a a a a e e e e i i i o o o u u ea ou ai y'.split(' ');
const CODAS = ['', '', '', '', ...'n n r r l s t ck ll nd m rk'.split(' ')];
const ACCENTED = { a: 'å', e: 'é', o: 'ö', u: 'ü' };
const IDEOGRAPHS = [...'山川金龍福星海月花竹松梅東西南北京天火锅茶酒家园'];

const world = seeded(1);

/** The point that lies `meters` from another, in any direction. */
export function awayFrom({ latitude, longitude }, meters, random) {
  const [bearing, degrees] = [2 * Math.PI * random.next(), meters / METERS_PER_DEGREE];
  const east = longitude + (degrees * Math.sin(bearing)) / Math.cos((latitude * Math.PI) / 180);
  return {
    latitude: Math.round((latitude + degrees * Math.cos(bearing)) * 1e7) / 1e7,
    longitude: Math.round((((east + 540) % 360) - 180) * 1e7) / 1e7,
  };
}

function newWord() {
  if (world.chance(0.02)) return Array.from({ length: 4 }, () => world.pick(IDEOGRAPHS)).join('');
  const syllable = () => world.pick(ONSETS) + world.pick(VOWELS) + world.pick(CODAS);
  const plain = Array.from({ length: world.pick([1, 2, 2, 2, 3]) }, syllable).join('');
  const word = world.chance(0.06) ? plain.replace(/[aeou]/, (vowel) => ACCENTED[vowel]) : plain;
  return word[0].toUpperCase() + word.slice(1);
}

const WORDS = Array.from({ length: 40_000 }, newWord);
const wordRank = weighted(WORDS.length, (rank) => (rank + 10) ** -0.7);
const landRank = weighted(LANDS.length, (rank) => LANDS[rank][1]);
const categoryRank = weighted(CATEGORIES, (rank) => 1 / (rank + 1));

/** The largest town has 1% of the shops, the 100th 0.1%, and the 1,000th 0.02%. */
const TOWN_COUNT = 5000;
const townRank = weighted(TOWN_COUNT, (rank) => (rank + 3) ** -0.65);
const TOWNS = [];
for (let rank = 0; rank < TOWN_COUNT; rank++) {
  const [country, , latitude, longitude, km] = LANDS[landRank(world.next())];
  const city = rank > 100 && world.chance(0.3) && TOWNS[world.below(100)];
  const spread = Math.hypot(normal(world), normal(world));
  TOWNS.push({
    name: world.pick(WORDS),
    country: city ? city.country : country,
    region: city ? city.region : world.pick(WORDS),
    middle: city
      ? awayFrom(city.middle, 25_000 * spread, world)
      : awayFrom({ latitude, longitude }, 1000 * km * spread, world),
    // Half of a town's shops are this near its middle: 4.5 km in the largest, 600 m in the smallest.
    meters: 4500 * (1 + rank / 6) ** -0.3,
  });
}

/** Categories are asked for as often as shops are in them. */
export const drawCategory = (random) => 1 + categoryRank(random.next());

export const drawRating = (random) => Math.round(50 - Math.min(40, Math.abs(8 + 6 * normal(random)))) / 10;

const DAYS = ['Mo', 'Tu', 'We', 'Th', 'Fr', 'Sa', 'Su'];

/** Over a thousand kinds. `week` has the minutes since Monday 00:00 at which each day opens and closes. */
function drawHours(random) {
  const [firstDay, lastDay] = random.pick([
    [0, 6],
    [0, 5],
    [0, 4],
    [2, 6],
  ]);
  const [opens, closes] = [30 * (12 + random.below(14)), 30 * (32 + random.below(21))];
  const clock = (minute) => new Date(minute * 60_000).toISOString().slice(11, 16);
  return {
    text: `${DAYS[firstDay]}-${DAYS[lastDay]} ${clock(opens)}-${clock(closes)}`,
    week: DAYS.map((_, day) => [day * 1440 + opens, day * 1440 + closes]).slice(firstDay, lastDay + 1),
  };
}

/** In these countries no public holiday falls in the week that is measured. */
const WITHOUT_HOLIDAY = ['Deutschland', 'Ireland', 'Suomi', '日本'];

/** Seasons, a Sunday of the month, holidays or special hours. `week` is the one that is measured, from 6 July 2026. */
function withDates({ text, week }, n, random) {
  const kind = random.below(4);
  if (kind === 0) return { text: `Nov-Mar ${drawHours(random).text}; Apr-Oct ${text}`, week };
  if (kind === 1) {
    const nth = 1 + random.below(4);
    const sunday = nth === 2 ? [[6 * 1440 + 600, 6 * 1440 + 960]] : [];
    return { text: `${text}, Su[${nth}] 10:00-16:00`, week: [...week, ...sunday] };
  }
  if (kind === 2 && WITHOUT_HOLIDAY.includes(clusteredShopOf(n).country))
    return { text: `${text}; PH off; Dec 24 09:00-13:00`, week };
  const [day, isClosed] = [1 + random.below(6), random.chance(0.5)];
  const start = day * 1440;
  const others = week
    .filter(([from]) => from < start || from >= start + 1440)
    .map(([from, to]) => [from, from < start ? Math.min(to, start) : to]);
  return {
    text,
    special: `2026 Jul ${String(6 + day).padStart(2, '0')} ${isClosed ? 'off' : '09:00-13:00'}; Dec 25-26 off`,
    week: isClosed ? others : [...others, [start + 540, start + 780]],
  };
}

/** A tenth of the shops have none, and another tenth have dated ones. */
export function hoursOf(n) {
  const random = seeded(seeded(n + 1e9).below(2 ** 32));
  if (!random.chance(0.9)) return undefined;
  const hours = drawHours(random);
  return random.chance(1 / 9) ? withDates(hours, n, random) : hours;
}

/** Shop number `n`, the same in every run. */
export function clusteredShopOf(n) {
  const random = seeded(seeded(n).below(2 ** 32));
  const word = () => WORDS[wordRank(random.next())];
  const town = TOWNS[townRank(random.next())];
  const categoryIds = new Set([drawCategory(random), ...(random.chance(0.25) ? [drawCategory(random)] : [])]);
  return {
    id: String(n),
    name: `${word()} ${random.chance(0.6) ? `${word()} ` : ''}${random.pick(TRADES)}`,
    address: `${1 + random.below(2000)} ${word()} Street`,
    city: town.name,
    region: town.region,
    postalCode: String(10_000 + random.below(90_000)),
    country: town.country,
    phone: `+1 555 ${1_000_000 + random.below(9_000_000)}`,
    website: `https://www.shop-${n.toString(36)}.example`,
    location: awayFrom(town.middle, town.meters * Math.exp(normal(random)), random),
    rating: random.chance(0.05) ? null : drawRating(random),
    reviewCount: Math.floor(Math.exp(3.5 + 1.3 * normal(random))),
    avgPrice: 5 + random.below(120) / 2,
    categories: [...categoryIds].map(categoryOf),
  };
}
