import type { Matches } from '../matching/matches.js';
import { firstRow } from '../structures/masks.js';
import type { Ranking } from '../structures/ranking.js';
import { Leaders } from './leaders.js';

/** Reading in order is given up when fewer than one row in so many matches. */
const ROWS_PER_MATCH = 64;

/**
 * The first matches whose rank is from `from` up to `to`. Where matches are common, reading
 * the ranking finds them at once. Where they are not, there are few, and all of them are looked at.
 */
export function firstRanked(
  matches: Matches,
  ranking: Ranking,
  wanted: number,
  from: number,
  to: number,
): number[] {
  const found: number[] = [];
  let next = from;
  const rowsPerMatch = matches.isSparse ? 0 : ROWS_PER_MATCH;
  for (; next < to && found.length < wanted && next - from < rowsPerMatch * (found.length + 1); next++) {
    const row = ranking.rows[next] as number;
    if (matches.has(row)) found.push(row);
  }
  if (next >= to || found.length === wanted) return found;

  const { rankOfRow } = ranking;
  const leaders = new Leaders(wanted - found.length, rankOfRow, to - 1);
  matches.eachCandidate((leaf, candidates) => {
    let early = 0;
    for (let rest = candidates; rest !== 0; rest &= rest - 1) {
      const rank = rankOfRow[firstRow(leaf, rest)] as number;
      if (rank <= leaders.limit && rank >= next) early |= rest & -rest;
    }
    for (let rest = matches.passing(leaf, early); rest !== 0; rest &= rest - 1) {
      const row = firstRow(leaf, rest);
      leaders.offer(row, rankOfRow[row] as number);
    }
  });
  return found.concat(leaders.rows);
}
