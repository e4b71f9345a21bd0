import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '../test/support/processes.js';
import { serve, startStack } from '../test/support/stack.js';
import { download, reportOf } from '../test/support/transfer.js';
import { figure, percentile, printTable, timed } from './lib/measure.js';
import { SETTINGS, startServer } from './lib/servers.js';
import { csvLines } from './lib/shops.js';

/** Of another source. Each uncached read and each write takes one that nothing has read. */
const OTHER_SHOPS = 6000;
const PAUSE_MS = { cached: 20, uncached: 100, write: 500, ready: 100 };

/**
 * Times reads and writes while a node previews, imports, exports and undoes a file. The arguments may be
 * `embedded`, a number of shops, `no-ids` for a file without them, and the names of the only phases to run.
 */
export default async function benchUpload(scope, postgres, args) {
  const node = args.includes('embedded')
    ? await serve(scope, { ...SETTINGS, NODE_ENV: '', DATA_DIR: scratchFolder(scope) })
    : await startServer(scope, await startStack(scope, postgres.port, { shops: 0 }));
  const csv = (count, note) =>
    Array.from(csvLines(count, note), (line) =>
      args.includes('no-ids') ? line.replace(/.*?,/, '') : line,
    ).join('');
  await reportOf(node, 'import', { source: 'other', body: csv(OTHER_SHOPS) });
  const shops = Number(args.find(Number) ?? 100_000);
  const file = { source: 'large', body: Buffer.from(csv(shops)) };
  const changed = { ...file, body: Buffer.from(csv(shops, 'changed')) };

  let importId;
  const phases = {
    idle: () => sleep(5000),
    preview: () => reportOf(node, 'preview', file),
    import: async () => ({ importId } = await reportOf(node, 'import', file)),
    'preview-changed': () => reportOf(node, 'preview', changed),
    export: async () => (await download(node)).body.pipeTo(new WritableStream()),
    undo: () => reportOf(node, 'undo', { id: importId }),
  };
  // The embedded database's samples had the first ids.
  let id = 100;
  const probes = {
    cached: () => node.name(100),
    uncached: () => node.name(++id),
    write: () => node.must(`mutation { updateShop(id: ${++id}, input: { soldCount: 1 }) { id } }`),
    ready: async () => (await node.http('/readyz')).status === 200 || Promise.reject(),
  };

  const chosen = Object.keys(phases).filter((name) => args.includes(name));
  const rows = [];
  for (const name of chosen.length > 0 ? chosen : Object.keys(phases)) {
    const { ms, times, failures } = await probing(phases[name], probes);
    const spread = (probe) =>
      [50, 99, 100].map((percent) => figure(percentile(times[probe], percent))).join(' / ');
    rows.push([name, figure(ms / 1000, 1), ...['cached', 'uncached', 'write'].map(spread), failures]);
  }
  console.log(
    `A file of ${figure(file.body.length / 2 ** 20, 1)} MB. Median / 99th percentile / longest, in ms.`,
  );
  printTable(['During', 'Seconds', 'Cached read', 'Uncached read', 'Write', 'Failures'], rows);
}

/** Repeats each probe, with its pause, for as long as `work` takes. */
async function probing(work, probes) {
  const result = { times: {}, failures: 0 };
  const loops = Object.entries(probes).map(async ([name, probe]) => {
    result.times[name] = [];
    while (result.ms === undefined) {
      result.times[name].push(await timed(() => probe().catch(() => result.failures++)));
      await sleep(PAUSE_MS[name]);
    }
  });
  result.ms = await timed(work);
  await Promise.all(loops);
  return result;
}
