import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SLICE_ROWS } from '../../src/transfer/import-shops.js';
import { importer } from './importer.js';

const { load, stored, empty, sql } = await importer();
Object.assign(SLICE_ROWS, { written: 2, deleted: 2, updated: 2, read: 3 });

const record = fc.record({
  id: fc.integer({ min: 1, max: 12 }),
  name: fc.constantFrom('Anchor', 'anchor', 'Bell', 'Crown'),
  latitude: fc.constantFrom('', '1', '2'),
  category: fc.constantFrom('', 'pub', 'inn'),
});
const file = fc.record({
  records: fc.array(record, { minLength: 5, maxLength: 12 }),
  hasIds: fc.boolean(),
  options: fc.record({
    prune: fc.boolean(),
    restore: fc.boolean(),
    dryRun: fc.constantFrom(false, false, true),
  }),
});

async function outcomeOf(files, isSliced) {
  await empty();
  const reports = [];
  for (const { records, hasIds, options } of files) {
    const rows = records.map(({ id, name, latitude, category }) => [
      id,
      name,
      latitude,
      latitude && 5,
      category,
    ]);
    const lines = [['id', 'name', 'lat', 'lon', 'category'], ...rows].map((cells) =>
      cells.slice(hasIds ? 0 : 1),
    );
    const report = await load(lines.join('\n'), { ...options, source: 'a', force: true, isSliced });
    reports.push({ ...report, onNote: null, maxChanges: null, importId: report.importId !== null });
    await sql`update shops set name = 'Edited' where id = 2`;
    await sql.begin((tx) => [tx`set local breakwater.keep_deleted = on`, tx`delete from shops where id = 3`]);
  }
  return { reports, shops: await stored() };
}

test('in slices, imports give the reports and the shops that they give in one transaction', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(file, { minLength: 3, maxLength: 3 }), async (files) => {
      expect(await outcomeOf(files, true)).toEqual(await outcomeOf(files, false));
    }),
    { seed: 17, numRuns: 4 },
  );
});
