import { afterEach, describe, expect, test } from 'vitest';
import { chooseLanguage, TABLES } from '../../pages/locator/languages.js';
import { categoriesOf, countsOf, focusOf, listAfterMove, searchOf } from '../../pages/locator/search.js';
import { formatState, parseState, searchForShop } from '../../pages/locator/state.js';
import { categoryLabel, countryLabel, phoneLabel, withoutNearMe } from '../../pages/locator/wording.js';
import { speak } from '../../pages/shared/language.js';
import { countedShops } from '../../pages/shared/text.js';

const speakAs = (tag) => speak(chooseLanguage('', [tag]));
afterEach(() => speakAs('en'));

describe('languages', () => {
  test.each([
    ['', ['de-CH', 'en'], 'de-CH', 'de-CH'],
    ['', ['ja-JP', 'fr', 'en'], 'fr', 'ja-JP'],
    ['', ['it-IT'], 'en', 'it-IT'],
    ['', ['zh-TW'], 'zh-Hans', 'zh-TW'],
    ['', ['en-US@posix'], 'en-US', 'en-US'],
    ['', [], 'en', undefined],
    ['ES', ['en-US'], 'es', 'es'],
    ['fr_CA', ['fr-FR'], 'fr-CA', 'fr-CA'],
    ['en', ['de', 'en-GB'], 'en-GB', 'en-GB'],
    ['it', ['de'], 'de', 'de'],
    ['<b>', ['de'], 'de', 'de'],
  ])('lang=%s in a browser of %j speaks %s with the formats of %s', (asked, ofBrowser, tag, formats) => {
    expect(chooseLanguage(asked, ofBrowser)).toEqual({ tag, formats, words: TABLES.get(tag.slice(0, 2)) });
  });

  test.each([...TABLES])('each line of %s keeps all its values', (_, words) => {
    for (const [name, line] of Object.entries(TABLES.get('en'))) {
      if (typeof line !== 'function') continue;
      const values = ['<1>', '<2>'].slice(0, line.length);
      expect(
        words[name](...values)
          .match(/<\d>/g)
          .sort(),
        name,
      ).toEqual(values);
    }
  });

  test.each([
    ['en', ['No shops', '1 shop', '12,000 shops']],
    ['de', ['Keine Geschäfte', '1 Geschäft', '12.000 Geschäfte']],
    ['zh', ['没有门店', '1 家门店', '12,000 家门店']],
  ])('shops are counted in %s', (tag, texts) => {
    speakAs(tag);
    expect([0, 1, 12_000].map(countedShops)).toEqual(texts);
  });

  test.each([
    ['en', 'Cafes Near Me', 'Cafes'],
    ['en', 'near me', ''],
    ['en', 'pub near medford', undefined],
    ['es', 'panadería cerca de mí', 'panadería'],
    ['de', 'Bäcker near me', 'Bäcker'],
    ['zh', '附近的咖啡', '咖啡'],
    ['zh', '西湖附近', undefined],
  ])('in %s, "%s" asks for %j near the visitor', (tag, text, what) => {
    speakAs(tag);
    expect(withoutNearMe(text)).toBe(what);
  });
});

describe('raw values', () => {
  test('categories are shown as words', () => {
    const given = ['car_repair', 'CAR_WASH', 'DIY', 'iPhone repairs', 'école', 'yes', '_'];
    expect(given.map(categoryLabel)).toEqual([
      'Car repair',
      'Car wash',
      'DIY',
      'iPhone repairs',
      'École',
      'Other',
      '_',
    ]);
  });

  test("countries are named in the page's language", () => {
    speakAs('fr');
    const given = ['IM', 'de', 'Germany', 'UK', 'Narnia', null];
    expect(given.map(countryLabel)).toEqual([
      'Île de Man',
      'Allemagne',
      'Allemagne',
      'Royaume-Uni',
      'Narnia',
      null,
    ]);
  });

  test("only North America's phone numbers are regrouped", () => {
    const given = ['United States', 'CA', 'France', null];
    expect(given.map((country) => phoneLabel('5035550123', country))).toEqual([
      ...Array(2).fill('(503) 555-0123'),
      ...Array(2).fill('5035550123'),
    ]);
  });
});

describe('the address', () => {
  const NEAR = 'near=50.374,-4.146&place=Plymouth';
  const view = {
    center: { latitude: 1, longitude: 2 },
    zoom: 9,
    bounds: { south: 0, west: 1, north: 2, east: 3 },
  };
  const listOf = (state) => searchOf(state, {}, view, 'now');

  test('it is read as it is written', () => {
    const address = `q=tea&category=1&exclude=2&exclude=b&lang=de&open=1&all=0&${NEAR}&region=Devon&country=GB&shop=7&at=1,2,3`;
    expect(formatState(parseState(address))).toBe(address);
    expect(searchForShop(parseState(address), '8')).toBe('exclude=2&exclude=b&lang=de&shop=8');
  });

  test('only a text that stands alone may still name a place', () => {
    const addresses = ['q=Leeds&lang=de', `q=Leeds&${NEAR}`, 'q=Leeds&at=1,2,3', 'lang=de'];
    expect(addresses.map((address) => Boolean(parseState(address).typed))).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });

  test('categories go by id or by name, and one that is left out cannot be ticked', () => {
    const known = ['car_repair', 'Closed', 'Books'].map((name, index) => ({ id: String(index + 1), name }));
    const [cars, closed, books] = known;
    expect(
      categoriesOf(parseState('category=Car+repair&category=2&exclude=closed&exclude=9'), known),
    ).toEqual({
      excluded: [closed],
      offered: [cars, books],
      ticked: [cars],
    });
  });

  test.each([
    ['', 'view', 'view'],
    ['all=1', 'all', 'all'],
    ['q=tea', 'all', 'all'],
    ['q=tea&all=0', 'view', 'view'],
    [NEAR, 'all', 'view'],
    [`${NEAR}&all=1`, 'all', 'all'],
    [`${NEAR}&q=tea`, 'all', 'all'],
    ['spot=1,2,3,4', 'spot', 'view'],
  ])('"%s" lists %s, and %s once the map has been moved', (address, before, after) => {
    const state = parseState(address);
    const lists = [state, { ...state, ...listAfterMove(state) }].map(listOf);
    expect(lists.map(({ scope }) => scope)).toEqual([before, after]);
    for (const { scope, variables } of lists) expect('bounds' in variables.filter).toBe(scope !== 'all');
  });

  test('visitors in different places share the counts of the nearest shops', () => {
    expect(countsOf(listOf(parseState(NEAR))).inAnyCategory).toEqual({ hasLocation: true });
  });

  test('suggestions are near the chosen place or view, but not near the middle of a far one', () => {
    const addresses = [`${NEAR}&at=1,2,9`, `${NEAR}&all=0&at=1,2,9`, 'at=1,2,9', 'at=1,2,3'];
    expect(addresses.map((address) => focusOf(parseState(address)))).toEqual([
      { latitude: 50.37, longitude: -4.15 },
      view.center,
      view.center,
      undefined,
    ]);
  });
});
