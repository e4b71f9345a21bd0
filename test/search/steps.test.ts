import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runSearch } from '../../src/search/steps.js';
import { range } from '../support/client.js';

/** Each step takes longer than a turn has for searches. */
function* slow(steps, onEnd = () => {}) {
  for (const _ of range(0, steps)) {
    for (const end = performance.now() + 5; performance.now() < end; );
    yield;
  }
  onEnd();
}

const NEVER = Number.POSITIVE_INFINITY;

test('a search that had to wait ends while new ones keep coming', async () => {
  const ended = [];
  const searches = [
    runSearch(
      slow(3, () => ended.push(1)),
      {},
      NEVER,
    ),
  ];
  while (ended.length === 0 && searches.length < 200) {
    searches.push(runSearch(slow(1), {}, NEVER));
    await nextTurn();
  }
  expect(ended).toEqual([1]);
  await Promise.all(searches);
});

test("one request's many searches do not hold up another's", async () => {
  const [greedy, ended] = [{}, []];
  const many = range(0, 40).map(() =>
    runSearch(
      slow(1, () => ended.push('greedy')),
      greedy,
      NEVER,
    ),
  );
  await runSearch(
    slow(1, () => ended.push('other')),
    {},
    NEVER,
  );
  await Promise.all(many);
  expect(ended.indexOf('other')).toBeLessThan(20);
});

test('a search is given up at its deadline', async () => {
  await expect(runSearch(slow(1000), {}, performance.now() + 20)).rejects.toMatchObject({
    code: 'UNAVAILABLE',
  });
});
