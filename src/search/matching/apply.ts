import type { Condition } from '../conditions.js';
import { rowsWithIds } from '../index/segment.js';
import { tagsEqualTo } from '../index/tags.js';
import { metersToChord, Origin } from '../sphere.js';
import type { Steps } from '../steps.js';
import { addRow, type LeafTest, type Mask, type MaskLoan, rowByRow } from '../structures/masks.js';
import type { Ranking } from '../structures/ranking.js';
import { Box, Circle } from '../structures/regions.js';
import type { Matches } from './matches.js';
import { applyNameContains, applyQuery, type Reading } from './typed.js';

/** Narrows `matches` by one condition. A condition that can take long gives the steps that do it. */
export function applyCondition(
  matches: Matches,
  condition: Condition,
  loan: MaskLoan,
  reading: Reading,
): Steps | undefined {
  const { segment, tests, regions } = matches;
  switch (condition.kind) {
    case 'typed':
      return applyQuery(matches, condition.query, loan, reading);
    case 'nameContains':
      return applyNameContains(matches, condition.phrase, loan);
    case 'among':
      return applyIds(matches, condition.ids, loan.take());
    case 'anyTag':
    case 'noTag': {
      const ranges = [...new Set(condition.values)].map((value) =>
        tagsEqualTo(segment.tags, condition.field, value),
      );
      const mask = segment.tags.maskOf(ranges, loan);
      if (condition.kind === 'anyTag') matches.require(mask);
      else tests.unshift(outside(mask));
      break;
    }
    case 'atLeast':
      tests.push(rankedUpTo(segment.descending[condition.column], -condition.limit));
      break;
    case 'atMost':
      tests.push(rankedUpTo(segment.ascending[condition.column], condition.limit));
      break;
    case 'open':
      matches.masks.push(segment.openingTimes.known);
      tests.push(segment.openingTimes.openAt(condition.at));
      break;
    case 'near': {
      const chord = metersToChord(condition.meters);
      matches.masks.push(segment.positions.located);
      if (chord === Number.POSITIVE_INFINITY) break;
      matches.circle = new Circle(new Origin(condition.point), chord);
      regions.push(matches.circle);
      break;
    }
    case 'inside':
      matches.masks.push(segment.positions.located);
      regions.unshift(new Box(condition.bounds));
      break;
    case 'updated':
      tests.push(rowByRow((row) => (segment.updatedAt[row] as number) >= condition.since));
      break;
    case 'status':
      matches.masks.push(segment.statuses.anyOf(condition.statuses));
      break;
    case 'located':
      if (condition.is) matches.masks.push(segment.positions.located);
      else tests.unshift(outside(segment.positions.located));
      break;
    case 'hidden':
      if (condition.is) tests.unshift(outside(segment.shown));
      else matches.masks.push(segment.shown);
      break;
  }
  return undefined;
}

function outside(mask: Mask): LeafTest {
  return (leaf, bits) => bits & ~(mask[leaf] as number);
}

function rankedUpTo(ranking: Ranking, sortKey: number): LeafTest {
  const [{ rankOfRow }, count] = [ranking, ranking.countUpTo(sortKey)];
  return rowByRow((row) => (rankOfRow[row] as number) < count);
}

function* applyIds(matches: Matches, ids: BigInt64Array, mask: Mask): Steps {
  for (const row of yield* rowsWithIds(matches.segment, ids)) addRow(mask, row);
  matches.require(mask);
}
