import { landOf } from '../../places/lands.js';
import type { Surrounding } from '../../places/qualifiers.js';
import { maySpell } from '../../places/spellings.js';
import { compareText } from '../answers/counts.js';
import type { Part } from '../index/segment.js';
import { tagAt, tagsEqualTo, tagsStartingWith } from '../index/tags.js';
import type { Origin } from '../sphere.js';
import { inBatches, type Steps } from '../steps.js';
import { hasRow } from '../structures/masks.js';
import { fold } from '../text/fold.js';
import { type NameSearch, qualifierScore } from './name-search.js';
import { type Match, NOT_CLOSED_FOR_GOOD } from './place.js';
import { distanceScore, shopsScore } from './scores.js';
import { placeOfShops, type ShopGroup } from './shop-groups.js';

/** The four digits after a US ZIP code would split it into single streets. */
export function withoutPlusFour(postcode: string): string {
  return postcode.replace(/^(\d{5})-\d{4}$/, '$1');
}

export type PlaceField = 'city' | 'postalCode';

export interface ShopMatch extends Match {
  /** Its name, region and country, as filters compare them. */
  key: string;
}

/** The shops of one segment that write a name one way. */
interface Spelling {
  part: Part;
  term: number;
  written: string;
  searches: NameSearch[];
}

/** All the places of one name. None has a score above `bound`. */
interface Namesakes {
  name: string;
  field: PlaceField;
  shopCount: number;
  nearest: number;
  bound: number;
  spellings: Spelling[];
}

interface Candidate {
  key: string;
  shopCount: number;
  /** For how its name was typed. */
  bonus: number;
  isQualified: boolean;
  groups: ShopGroup[];
}

/** The best places among the catalogue's own towns and postcodes. Names are split into places only until the rest cannot be among them. */
export function* shopPlacesOf(
  parts: readonly Part[],
  fields: readonly PlaceField[],
  searches: readonly NameSearch[],
  origin: Origin | undefined,
  first: number,
): Steps<ShopMatch[]> {
  const byName = new Map<string, Namesakes>();
  for (const part of parts) {
    for (const field of fields) yield* addNames(byName, part, field, searches, origin);
  }
  if (byName.size > 1024) yield;
  const names = [...byName.values()];
  for (const each of names)
    each.bound = shopsScore(each.shopCount) + (origin ? distanceScore(each.nearest) : 0);
  names.sort((a, b) => b.bound - a.bound || compareText(a.name, b.name));

  const best: ShopMatch[] = [];
  const isAmongBest = (score: number, key: string): boolean => {
    const last = best[first - 1];
    return !last || score > last.score || (score === last.score && key < last.key);
  };
  for (const [at, namesakes] of names.entries()) {
    if (!isAmongBest(namesakes.bound, namesakes.name)) break;
    if (at % 64 === 63) yield;
    for (const { key, shopCount, bonus, isQualified, groups } of candidatesOf(namesakes)) {
      const nearest = Math.min(
        ...groups.map(({ part, rows }) => (origin ? nearestOf(part, rows, origin) : 0)),
      );
      const score = shopsScore(shopCount) + bonus + distanceScore(nearest);
      if (!isAmongBest(score, key)) continue;
      const place = yield* placeOfShops(namesakes.field === 'city' ? 'TOWN' : 'POSTCODE', groups);
      if (!place) continue;
      const isPlacedByName = origin && nearest === Number.POSITIVE_INFINITY;
      const better = isPlacedByName
        ? distanceScore(origin.chordTo(place.latitude, place.longitude)) - distanceScore(nearest)
        : 0;
      best.push({ place, key, isQualified, score: score + better });
      best.sort((a, b) => b.score - a.score || compareText(a.key, b.key)).splice(first);
    }
  }
  return best;
}

function* addNames(
  byName: Map<string, Namesakes>,
  part: Part,
  field: PlaceField,
  searches: readonly NameSearch[],
  origin: Origin | undefined,
): Steps {
  const { tags } = part.segment;
  // Several searches may find one spelling, and a postcode has a second tag without its spaces.
  const seen = new Map<string, Spelling>();
  const add = (term: number, search: NameSearch, value: string, asTagged: string): void => {
    const known = seen.get(asTagged);
    if (known) return void known.searches.push(search);
    const written = field === 'city' ? asTagged : withoutPlusFour(asTagged);
    const spelling = { part, term, written, searches: [search] };
    seen.set(asTagged, spelling);
    const rows = shownRowsOf(part, term);
    if (rows.length === 0) return;
    const name = field === 'city' || written === value ? value : fold(written);
    const nearest = Number.POSITIVE_INFINITY;
    const namesakes = byName.get(name) ?? { name, field, shopCount: 0, nearest, bound: 0, spellings: [] };
    byName.set(name, namesakes);
    namesakes.spellings.push(spelling);
    namesakes.shopCount += rows.length;
    if (origin) namesakes.nearest = Math.min(namesakes.nearest, nearestOf(part, rows, origin));
  };
  for (const search of searches) {
    for (const spelling of search.spellings) {
      const folded = fold(spelling.text);
      if (!folded) continue;
      const ranges = [(search.isWhole ? tagsEqualTo : tagsStartingWith)(tags, field, folded)];
      if (search.isWhole && /^\d{5}$/.test(folded)) ranges.push(tagsStartingWith(tags, field, `${folded} `));
      for (const [start, end] of ranges) {
        yield* inBatches(end - start, 1024, (from, to) => {
          for (let term = start + from; term < start + to; term++) {
            const { value, written } = tagAt(tags, term);
            if (maySpell(spelling, written)) add(term, search, value, written);
          }
        });
      }
    }
  }
}

export function shownRowsOf({ segment, live }: Part, term: number): number[] {
  const [rows, standing] = [[] as number[], segment.statuses.anyOf(NOT_CLOSED_FOR_GOOD)];
  segment.tags.eachRow(
    term,
    (row) => hasRow(live, row) && hasRow(segment.shown, row) && hasRow(standing, row) && rows.push(row),
  );
  return rows;
}

/** As a chord. Infinite if none has a location. */
function nearestOf({ segment: { positions } }: Part, rows: number[], origin: Origin): number {
  let nearest = Number.POSITIVE_INFINITY;
  for (const row of rows) {
    const chord = origin.chordTo(positions.latitudes[row] as number, positions.longitudes[row] as number);
    if (chord < nearest) nearest = chord;
  }
  return nearest;
}

function candidatesOf({ name, spellings }: Namesakes): Candidate[] {
  const candidates = new Map<string, Candidate>();
  for (const { part, term, written, searches } of spellings) {
    const { towns, tags } = part.segment;
    const rowsOfTown = new Map<number, number[]>();
    for (const row of shownRowsOf(part, term)) {
      const town = towns.listOfRow[row] as number;
      if (!rowsOfTown.get(town)?.push(row)) rowsOfTown.set(town, [row]);
    }
    for (const [town, rows] of rowsOfTown) {
      const ofTown = Array.from(towns.lists.at(town), (each) => tagAt(tags, each));
      const [city, region, country] = ['city', 'region', 'country'].map((field) =>
        ofTown.find((tag) => tag.field === field),
      );
      const land = { region: region?.written ?? null, country: country?.written ?? null };
      const surroundings = (): Surrounding[] => [
        region?.written,
        country?.written,
        ...Object.values(landOf(land)),
      ];
      const bonuses = searches.map(
        (search) => qualifierScore(search, surroundings) ?? Number.NEGATIVE_INFINITY,
      );
      const bonus = Math.max(...bonuses);
      if (bonus === Number.NEGATIVE_INFINITY) continue;
      const key = `${name}\0${region?.value ?? ''}\0${country?.value ?? ''}`;
      const isQualified = (searches[bonuses.indexOf(bonus)] as NameSearch).qualifier.length > 0;
      const candidate = candidates.get(key) ?? { key, shopCount: 0, bonus, isQualified, groups: [] };
      candidates.set(key, candidate);
      candidate.shopCount += rows.length;
      candidate.groups.push({ part, rows, written: { ...land, name: written, city: city?.written ?? null } });
    }
  }
  return [...candidates.values()];
}
