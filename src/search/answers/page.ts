import { countIdsUpTo, idAt, type Segment } from '../index/segment.js';
import type { Matches, Way } from '../matching/matches.js';
import type { Selection } from '../matching/selection.js';
import { ORDERS } from '../orders.js';
import { comparePositions, type Hit, type Page, type Position, type Search } from '../search.js';
import { chordToMeters, Origin } from '../sphere.js';
import type { Steps } from '../steps.js';
import { firstWhere } from '../structures/lists.js';
import type { Ranking, SortKey } from '../structures/ranking.js';
import { firstRanked } from './first-ranked.js';
import { nearest } from './nearest.js';

/** The part of an order that is still of interest: after a cursor, and up to the last of the hits so far. */
interface Window {
  readonly wanted: number;
  readonly after: Position | undefined;
  readonly last: Position | undefined;
}

export function* pageOf(selection: Selection, { filter, order, first, after }: Search): Steps<Page> {
  const { rankingIn } = ORDERS[order];
  const origin = filter.near && new Origin(filter.near);
  // One more than a page tells whether another follows.
  const wanted = first + 1;
  let hits: Hit[] = [];

  yield* selection.each((matches) => {
    const { segment } = matches;
    const window = { wanted, after, last: hits[first] };
    const found = rankingIn
      ? byRanking(matches, rankingIn(segment), window, origin)
      : order === 'RELEVANCE'
        ? byRelevance(matches, window, origin)
        : byDistance(matches, window, origin as Origin);
    if (hits.length === 0) hits = found;
    else if (found.length > 0) hits = hits.concat(found).sort(comparePositions).slice(0, wanted);
    return undefined;
  }, order === 'RELEVANCE');
  return { hasMore: hits.length > first, hits: hits.slice(0, first) };
}

function byDistance(matches: Matches, { wanted, after, last }: Window, origin: Origin): Hit[] {
  const { rows, keys } = nearest(
    matches,
    origin,
    wanted,
    after,
    Number(last?.sortKey ?? Number.POSITIVE_INFINITY),
  );
  return rows.map((row, place) => {
    const chord = keys[place] as number;
    return { id: idAt(matches.segment, row), sortKey: chord, distanceMeters: chordToMeters(chord) };
  });
}

function byRanking(
  matches: Matches,
  ranking: Ranking,
  { wanted, after, last }: Window,
  origin?: Origin,
): Hit[] {
  const { segment } = matches;
  const [from, to] = [
    after ? rankAfter(segment, ranking, after) : 0,
    last ? rankAfter(segment, ranking, last) : segment.rows,
  ];
  return firstRanked(matches, ranking, wanted, from, to).map((row) =>
    hitAt(segment, row, ranking.sortKeyAt(ranking.rankOfRow[row] as number), origin),
  );
}

/** A shop's sort key is the place of the first way in which it matches. Within a way, shops go by id. */
function byRelevance(matches: Matches, { wanted, after, last }: Window, origin?: Origin): Hit[] {
  const { segment, ways } = matches;
  const rankPast = (position: Position, place: number): number =>
    position.sortKey === place
      ? countIdsUpTo(segment, BigInt(position.id))
      : Number(position.sortKey) < place
        ? 0
        : segment.rows;
  const hits: Hit[] = [];
  for (let place = 0; place < ways.length && hits.length < wanted; place++) {
    const way = ways[place] as Way;
    const onlyThisWay = matches.narrowed(way.mask, (leaf, bits) => {
      let left = inWay(way, leaf, bits);
      for (let better = 0; better < place && left !== 0; better++)
        left &= ~inWay(ways[better] as Way, leaf, left);
      return left;
    });
    const [from, to] = [after ? rankPast(after, place) : 0, last ? rankPast(last, place) : segment.rows];
    for (const row of firstRanked(onlyThisWay, segment.ascending.id, wanted - hits.length, from, to))
      hits.push(hitAt(segment, row, place, origin));
  }
  return hits;
}

function inWay({ mask, test }: Way, leaf: number, bits: number): number {
  const inMask = bits & (mask[leaf] as number);
  return test && inMask !== 0 ? test(leaf, inMask) : inMask;
}

function rankAfter(segment: Segment, ranking: Ranking, { sortKey, id }: Position): number {
  const idRank = countIdsUpTo(segment, BigInt(id));
  return firstWhere(0, segment.rows, (rank) => {
    const key = ranking.sortKeyAt(rank);
    if (key !== sortKey) return key > sortKey;
    return (segment.ascending.id.rankOfRow[ranking.rows[rank] as number] as number) >= idRank;
  });
}

function hitAt(segment: Segment, row: number, sortKey: SortKey, origin: Origin | undefined): Hit {
  const { latitudes, longitudes } = segment.positions;
  const chord = origin?.chordTo(latitudes[row] as number, longitudes[row] as number);
  return {
    id: idAt(segment, row),
    sortKey,
    distanceMeters: chord === undefined ? null : chordToMeters(chord),
  };
}
