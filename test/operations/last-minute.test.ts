import { expect, test } from 'vitest';
import { figuresOf } from '../../src/http/status/figures.js';
import { LastMinute } from '../../src/http/status/last-minute.js';
import { range } from '../support/client.js';
import { seeded } from '../support/random.js';

/** As another node gets it. */
const heard = (minute, now, age = 0) => ({
  age,
  report: JSON.parse(JSON.stringify({ sinceStart: {}, ...minute.read(now) })),
});

function minuteWith(totals, hotKeys = []) {
  const minute = new LastMinute();
  minute.sample(0, totals, hotKeys);
  return minute;
}

test.each([
  [0, 0, 7],
  [59_999, 0, 7],
  [60_000, 0, 0],
  [0, 59_999, 7],
  [30_000, 29_000, 7],
  [30_000, 30_000, 0],
  [0, 200_000, 0],
])('%i ms after 7 requests a node reports, and %i ms later %i of them count', (now, age, count) => {
  const minute = minuteWith({ requests: 7, 'within 0.001': 7 }, [{ key: 'shop:1', readsPerSecond: 7 }]);
  const { lastMinute, latency, hotKeys } = figuresOf([heard(minute, now, age)]);
  expect([lastMinute.requests, latency[0]?.ms, hotKeys[0]?.reads]).toEqual(
    count ? [7, 1, 7] : [0, undefined, undefined],
  );
});

test('nodes with clocks of their own, which stall and stop, add up to the requests of each second', () => {
  const { below, chance } = seeded(17);
  const END = 200;
  for (const _ of range(0, 50)) {
    const expected = Array(60).fill(0);
    const reports = range(0, 1 + below(4)).map(() => {
      const [minute, clock, lastSecond] = [new LastMinute(), 1000 * below(10 ** 6), END - below(90)];
      let requests = 0;
      for (let second = below(100); second <= lastSecond; second += chance(0.1) ? below(70) : 1) {
        const added = below(3) * below(1000);
        requests += added;
        minute.sample(clock + 1000 * second + below(1000), { requests }, []);
        if (END - second < 60) expected[END - second] += added;
      }
      return heard(minute, clock + 1000 * lastSecond + 999, 1000 * (END - lastSecond));
    });
    const { perSecond, lastMinute } = figuresOf(reports);
    expect([perSecond.requests, lastMinute.requests]).toEqual([expected, expected.reduce((a, b) => a + b)]);
  }
});

test('percentiles come from the buckets of all nodes together', () => {
  const quick = minuteWith({ 'within 0.00025': 900, 'within 0.01': 90 });
  const slow = minuteWith({ 'within 0.5': 9, 'within +Inf': 1 });
  expect(figuresOf([heard(quick, 0), heard(slow, 0)]).latency).toEqual([
    { percent: 50, ms: 0.25, isOver: false },
    { percent: 90, ms: 0.25, isOver: false },
    { percent: 99, ms: 10, isOver: false },
    { percent: 99.9, ms: 500, isOver: false },
    { percent: 100, ms: 5000, isOver: true },
  ]);
});

test('a key that is second on every node can be the hottest of all', () => {
  const reports = ['shop:1', 'shop:2'].map((key) => {
    const hot = [
      { key, readsPerSecond: 30 },
      { key: 'shop:3', readsPerSecond: 20 },
    ];
    return heard(minuteWith({}, hot), 0);
  });
  expect(figuresOf(reports).hotKeys[0]).toEqual({ key: 'shop:3', reads: 40 });
});
