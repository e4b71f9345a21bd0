import { landOf } from '../../places/lands.js';
import { nameKey, nameWords } from '../../places/names.js';
import type { Surrounding } from '../../places/qualifiers.js';
import { maySpell, type Spelling } from '../../places/spellings.js';
import { type Town, type TownNumber, worldTowns } from '../../places/towns.js';
import type { Part } from '../index/segment.js';
import type { Origin } from '../sphere.js';
import type { Steps } from '../steps.js';
import { type NameSearch, qualifierScore, wholeName } from './name-search.js';
import { kmBetween, type Place } from './place.js';
import { IN_REACH, reachOf } from './reach.js';
import { BY_ALIAS, distanceScore, MOST_WITHOUT_SHOPS, sizeScore, WHOLE_NAME } from './scores.js';
import { type ShopMatch, shopPlacesOf } from './shop-places.js';

/** Shops that name a town and lie this close to it are in it. */
const SAME_TOWN_KM = 40;
/** Aliases include old and rare names, so a small town's must be typed whole, and no town's counts by a letter or two. */
const [LEAST_SIZE_FOR_BEGUN_ALIAS, LEAST_LETTERS_OF_ALIAS] = [5, 3];
const MAX_NAMESAKES = 200;
const LATIN = /^[a-z\d]/;

export interface TownMatch {
  town: TownNumber;
  /** The town's own, unless it was typed in another script. */
  name: string;
  score: number;
  /** The part of the score that is for its qualifier. */
  qualifierScore: number;
  isWhole: boolean;
  isQualified: boolean;
}

/** The best bundled towns, ranked as if none had a shop. One whose name is only begun must also score above `least`. */
export function* worldTownsOf(
  parts: readonly Part[],
  searches: readonly NameSearch[],
  origin: Origin | undefined,
  first: number,
  least: number,
): Steps<TownMatch[]> {
  const towns = worldTowns();
  let best: TownMatch[] = [];

  function scan(search: NameSearch, spelling: Spelling, isWhole: boolean): void {
    const words = nameWords(spelling.text);
    const key = words.join('');
    if (!key) return;
    const isLatin = LATIN.test(key);
    const hasBegunAliases = !isLatin || key.length >= LEAST_LETTERS_OF_ALIAS;
    const reach = reachOf(parts);
    let floor = Math.max(best[first - 1]?.score ?? -Infinity, isWhole ? -Infinity : least);
    towns.eachNamed(key, isWhole, (town, alias) => {
      const size = towns.sizeOf(town);
      const isLatinAlias = alias !== undefined && isLatin;
      if (isLatinAlias && !isWhole && (!hasBegunAliases || size < LEAST_SIZE_FOR_BEGUN_ALIAS)) return;
      const bonus = (isLatinAlias ? BY_ALIAS : 0) + (isWhole && !search.isWhole ? WHOLE_NAME : 0);
      if (sizeScore(size, IN_REACH, bonus) <= floor) return;
      const [latitude, longitude] = [towns.latitudeOf(town), towns.longitudeOf(town)];
      let score = sizeScore(size, reach(latitude, longitude), bonus);
      if (origin && score > floor) score += distanceScore(origin.chordTo(latitude, longitude));
      if (score <= floor) return;

      const written = alias === undefined ? towns.nameOf(town) : towns.aliasAt(alias);
      // Keys have no spaces, but "san a" does not begin Sanaa.
      if (!isWhole && words.length > 1 && !nameWords(written).join(' ').startsWith(words.join(' '))) return;
      const fit = maySpell(spelling, written)
        ? qualifierScore(search, () => surroundingsOf(towns.at(town)))
        : undefined;
      if (fit === undefined || best.some((each) => each.town === town && each.score >= score + fit)) return;
      const name = isLatin ? towns.nameOf(town) : written;
      const match = {
        town,
        name,
        score: score + fit,
        qualifierScore: fit,
        isWhole,
        isQualified: search.qualifier.length > 0,
      };
      best = [...best.filter((each) => each.town !== town), match]
        .sort((a, b) => b.score - a.score)
        .slice(0, first);
      floor = Math.max(floor, best[first - 1]?.score ?? floor);
    });
  }

  for (const search of searches) {
    for (const spelling of search.spellings) {
      scan(search, spelling, true);
      if (search.isWhole || least >= MOST_WITHOUT_SHOPS) continue;
      scan(search, spelling, false);
      if (nameKey(spelling.text).length < 3) yield;
    }
  }
  return best;
}

function surroundingsOf({ county, region, country }: Town): Surrounding[] {
  return [county, region, country];
}

/** The catalogue's places that are this town, under any of its names. */
export function* shopPlacesIn(
  parts: readonly Part[],
  town: Town,
  origin: Origin | undefined,
): Steps<ShopMatch[]> {
  const names = worldTowns().namesOf(town.number).map(wholeName);
  const namesakes = yield* shopPlacesOf(parts, ['city'], names, origin, MAX_NAMESAKES);
  return namesakes.filter(({ place }) => isSameTown(place, town));
}

/** Regions decide where both are known, since the two Kansas Cities are side by side. */
function isSameTown(place: Place, town: Town): boolean {
  const { country, region } = landOf(place);
  if (country && country !== town.country) return false;
  if (region && town.region && region !== town.region) return false;
  const hasOwnName = nameKey(place.name) === nameKey(town.name);
  return (
    (region !== undefined && place.region !== null && hasOwnName) || kmBetween(place, town) < SAME_TOWN_KM
  );
}
