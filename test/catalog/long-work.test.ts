import { expect, test } from 'vitest';
import { inSlice, mapInSlices } from '../../src/catalog/long-work.js';
import { range } from '../support/client.js';

/** Takes more than a whole slice. */
function spin() {
  for (const end = performance.now() + 5; performance.now() < end; );
}

test('long work lets the event loop turn between its steps, and a new step goes before it', async () => {
  const events = [];
  const long = ['a', 'b'].map((name) =>
    mapInSlices(range(0, 3), (step) => {
      spin();
      events.push(name + step);
    }),
  );
  setImmediate(() => setImmediate(() => inSlice(() => events.push('short'))));
  await Promise.all(long);
  expect(events.filter((event) => event !== 'short').slice(0, 2)).toEqual(['a0', 'b0']);
  expect(events.slice(0, 4)).toContain('short');
});
