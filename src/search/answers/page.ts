import { countIdsUpTo, idAt, type Segment } from '../index/segment.js';
import type { Matches } from '../matching/matches.js';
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
  const add = (found: Hit[]): undefined => {
    if (hits.length === 0) hits = found;
    else if (found.length > 0) hits = hits.concat(found).sort(comparePositions).slice(0, wanted);
  };

  yield* selection.each((matches) => {
    const window = { wanted, after, last: hits[first] };
    if (order === 'RELEVANCE') return byRelevance(matches, window, add, origin);
    if (rankingIn) return add(byRanking(matches, rankingIn(matches.segment), window, origin));
    return add(byDistance(matches, window, origin as Origin));
  });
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

/** Within a rank, shops go by id. */
function* byRelevance(
  matches: Matches,
  { wanted, after, last }: Window,
  add: (hits: Hit[]) => void,
  origin?: Origin,
): Steps {
  const { segment } = matches;
  const idsUpTo = (position: Position, sortKey: number): number =>
    position.sortKey === sortKey
      ? countIdsUpTo(segment, BigInt(position.id))
      : Number(position.sortKey) < sortKey
        ? 0
        : segment.rows;
  const hits: Hit[] = [];
  for (const rank of matches.ranks) {
    if (!rank) {
      yield;
      continue;
    }
    const { sortKey } = rank;
    const [from, to] = [after ? idsUpTo(after, sortKey) : 0, last ? idsUpTo(last, sortKey) : segment.rows];
    for (const row of firstRanked(matches.ofRank(rank), segment.ascending.id, wanted - hits.length, from, to))
      hits.push(hitAt(segment, row, sortKey, origin));
    if (hits.length === wanted || to < segment.rows) break;
  }
  add(hits);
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
