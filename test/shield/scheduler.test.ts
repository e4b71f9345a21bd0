import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Scheduler } from '../../src/base/scheduler.js';
import { range } from '../support/client.js';

test('heavy jobs get a turn of the event loop each, and wait for small jobs and quiet clients', async () => {
  const scheduler = new Scheduler();
  const order = [];
  const run = (client, work, name) => scheduler.run(client, work, () => void order.push(name));
  const jobs = range(1, 4).map((n) => run('hog', 50_000, `heavy ${n}`));
  expect(order).toEqual(['heavy 1']);
  await Promise.all([...jobs, run('other', 50_000, 'other'), run('hog', 10, 'small')]);
  expect(order).toEqual(['heavy 1', 'small', 'heavy 2', 'other', 'heavy 3', 'heavy 4']);
});

test('only so much heavy work waits for data at once, and smaller work passes it', async () => {
  const scheduler = new Scheduler();
  const ends = [];
  const run = (work) => scheduler.run('hog', work, () => new Promise((resolve) => ends.push(resolve)));
  const jobs = [run(100_000), run(100_000)];
  expect(await scheduler.run('hog', 2000, () => 'passed')).toBe('passed');
  for (const _ of range(0, 5)) await turn();
  expect(ends).toHaveLength(1);
  ends[0]();
  await expect.poll(() => ends.length).toBe(2);
  ends[1]();
  await Promise.all(jobs);
});

test('a job that throws fails alone', async () => {
  const scheduler = new Scheduler();
  scheduler.run('a', 50_000, () => {});
  const jobs = [scheduler.run('a', 50_000, () => JSON.parse('')), scheduler.run('a', 50_000, () => 1)];
  expect((await Promise.allSettled(jobs)).map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
});

test('a long computation lets the event loop turn between its steps, and a new one goes before it', async () => {
  const scheduler = new Scheduler();
  const events = [];
  const long = async (name) => {
    for (const done of range(0, 3)) {
      await scheduler.step(() => {
        for (const end = performance.now() + 5; performance.now() < end; );
        events.push(name + done);
      }, done);
    }
  };
  const both = Promise.all([long('a'), long('b')]);
  setImmediate(() => setImmediate(() => scheduler.step(() => events.push('short'))));
  await both;
  expect(events.filter((event) => event !== 'short').slice(0, 2)).toEqual(['a0', 'b0']);
  expect(events.slice(0, 4)).toContain('short');
});

test('a reply waits for the job that made it, but not for the next ones once a millisecond has passed', async () => {
  const scheduler = new Scheduler();
  const events = [];
  for (const name of ['slow', 'next']) {
    scheduler.afterSockets(() => {
      scheduler.withOtherReplies(() => events.push(`${name} sent`));
      for (const end = performance.now() + 2; performance.now() < end; );
      events.push(`${name} made`);
    });
  }
  scheduler.withOtherReplies(() => events.push('alone sent'));
  await new Promise((resolve) => setImmediate(resolve));
  expect(events).toEqual(['alone sent', 'slow made', 'slow sent', 'next made', 'next sent']);
});
