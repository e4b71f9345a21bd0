import { openCache } from '../../../src/cache/index.js';
import { madeUpRead, madeUpWrite } from './made-up.js';
import { DRIVERS, tables } from './tracker.js';

/* One process of an application, which does what its parent asks. */

const [url, redisUrl] = process.argv.slice(2);
const instances = Object.values(DRIVERS).map((open) => open(url));
const cache = await openCache({ database: instances[0], redisUrl });
const as = (settings, seed) => cache.wrap(instances[seed % 2], tables, { settings });

const calls = {
  read: (reads) => Promise.all(reads.map(({ seed, settings }) => madeUpRead(as(settings, seed), seed))),
  write: ({ seed, settings }) =>
    madeUpWrite(as(settings, seed), seed).then(
      () => true,
      () => false,
    ),
  stats: () => ({ ...cache.stats }),
  mutate(mutant) {
    globalThis.mutant = mutant;
    return cache.purge();
  },
};
process.on('message', async ({ id, call, argument }) =>
  process.send({ id, result: await calls[call](argument) }),
);
process.send({ id: 0 });
