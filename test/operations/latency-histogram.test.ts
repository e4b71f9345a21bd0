import fc from 'fast-check';
import { Histogram, Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { LatencyHistogram } from '../../src/base/latency-histogram.js';

const NAMES = { name: 'wait_seconds', help: 'Time waited.' };

test("the latency histogram exports the same text as prom-client's", async () => {
  const bounds = new LatencyHistogram('', '')
    .buckets()
    .slice(0, -1)
    .map(({ upTo }) => Number(upTo));
  const seconds = fc.oneof(fc.constantFrom(...bounds), fc.double({ min: 0, max: 10, noNaN: true }));
  const property = fc.asyncProperty(fc.array(seconds), async (observations) => {
    const [ours, theirs] = [
      new LatencyHistogram(NAMES.name, NAMES.help),
      new Histogram({ ...NAMES, buckets: bounds, registers: [] }),
    ].map((histogram) => {
      const registry = new Registry();
      registry.registerMetric(histogram);
      for (const value of observations) histogram.observe(value);
      return registry.metrics();
    });
    expect(await ours).toBe(await theirs);
  });
  await fc.assert(property, { seed: 1 });
});
