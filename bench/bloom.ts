import { bigint, pgTable } from 'drizzle-orm/pg-core';
import { BloomFilter } from '../src/cache/bloom/bloom-filter.js';
import { openCache, triggerSql } from '../src/cache/index.js';
import { startStack } from '../test/support/stack.js';
import { figure, printTable, timed } from './lib/measure.js';

const PROBES = 1_000_000;
const megabytes = (bytes) => figure(bytes / 1e6, 1);

/** The Bloom filter over a table of 10 million ids, and on its own with 100 million. */
export default async function benchBloom(scope, postgres) {
  const { sql, url, redis } = await startStack(scope, postgres.port, { shops: 0 });
  const table = pgTable('ids', { id: bigint('id', { mode: 'number' }).primaryKey() });
  await sql.unsafe(
    'create table ids as select n::bigint as id from generate_series(1, 10000000) n; alter table ids add primary key (id)',
  );
  await sql`vacuum analyze ids`;
  for (const statement of triggerSql(table)) await sql.unsafe(statement);

  const rows = [];
  for (const title of ['10 million at 1%, by a scan', '10 million at 1%, from the Redis copy']) {
    const cache = await openCache({ database: url, redisUrl: redis.url, audit: false });
    scope.defer(() => cache.close());
    const ids = cache.table(table);
    const ms = await timed(() => cache.filtersBuilt());
    for (let first = 20_000_000; first < 20_000_000 + PROBES; first += 10_000) {
      const reads = cache.reads();
      await Promise.all(Array.from({ length: 10_000 }, (_, index) => ids.get(reads, first + index)));
    }
    const passed = 1 - cache.stats.reads.bloom / PROBES;
    rows.push([
      title,
      figure(ms / 1000, 2),
      megabytes(cache.status().bloomBytes[0][1]),
      `${figure(100 * passed, 2)}%`,
    ]);
    console.log(`${title}: ${cache.stats.bloomScans} scans, ${cache.stats.bloomCopiesLoaded} copies loaded`);
  }
  await scope.close();

  const filter = BloomFilter.sizedFor(100_000_000, 0.03);
  const ms = await timed(() => {
    for (let id = 1; id <= 100_000_000; id++) filter.add(`shop:${id}`);
  });
  let passed = 0;
  for (let id = 1; id <= PROBES; id++) if (filter.mayHold(`shop:${200_000_000 + id}`)) passed++;
  rows.push([
    '100 million at 3%, with no database',
    figure(ms / 1000, 2),
    megabytes(filter.bits.length),
    `${figure((100 * passed) / PROBES, 2)}%`,
  ]);
  printTable(['Ids', 'Seconds', 'MB', 'False positives'], rows);
}
