import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pruneHistory } from '../../src/catalog/history/pruning.js';
import { undoImportStep } from '../../src/catalog/history/undo-import.js';
import { rowsOf, withConnection } from '../../src/db/database.js';
import { openEmbedded } from '../../src/db/embedded.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { copyCatalog } from '../../src/transfer/copy.js';
import { runImport } from '../../src/transfer/import.js';
import { planImport } from '../../src/transfer/plan.js';
import { Report } from '../../src/transfer/report.js';
import { testHost } from '../hosting/host.js';
import { scratchFolder } from '../support/processes.js';
import { staffOf, undoImport } from './history.js';

test('the embedded database keeps history, and a copy takes it along with the keys', async () => {
  const host = await testHost('migrated');
  const DATA_DIR = scratchFolder(host.scope);
  const node = await host.serve({ DATA_DIR });
  const staff = staffOf(node);
  await node.must('mutation { createKey(name: "Ada", role: EDITOR) { token } }');
  await staff.update(1, { name: 'Edited' });
  await staff.delete(1);
  const [deletion, update, creation] = await staff.revisions({ shopId: 1 });
  expect(creation).toMatchObject({ author: 'sample', changes: { name: [null, 'Anchor Café'] } });
  expect(await staff.revert(deletion)).toMatchObject({ name: 'Edited', categories: [{ name: 'Cafés' }] });
  expect(await staff.revert(creation)).toMatchObject({ code: 'CONFLICT' });
  expect(await staff.revert(update)).toMatchObject({ name: 'Anchor Café' });
  expect(await staff.revert(creation)).toBeNull();
  await node.process.stop('SIGTERM');

  const embedded = await openEmbedded(DATA_DIR);
  host.scope.defer(() => embedded.close());
  const file = join(DATA_DIR, 'shops.csv');
  writeFileSync(file, 'id,name,category\na,Anchor,Bars\n');
  await runImport(embedded, await planImport(file, {}), new Report(), { progress() {} });
  const history =
    'select to_jsonb(r)::text as row from (select id, kind, author, import_id, before, after from breakwater.revisions) r order by id';
  const recorded = await withConnection(embedded, (db) => rowsOf(db, history));
  expect(await copyCatalog(embedded, connectPostgres(host.url()))).toMatchObject({ 'breakwater.keys': 1 });
  expect(await host.admin(history)).toEqual(recorded);

  const undone = { removed: 1, reverted: 0, restored: 49, kept: [] };
  expect(await undoImport(host.url(), 1, 100)).toEqual(undone);
  await withConnection(embedded, async (db) => {
    expect(await db.transaction((tx) => undoImportStep(tx, '1'))).toMatchObject(undone);
    expect(await pruneHistory(db, -1000)).toBe(recorded.length + 50);
  });
});
