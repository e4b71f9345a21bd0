import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { beforeEach } from 'vitest';
import { connectPostgres } from '../../src/db/postgres.js';
import { runExport } from '../../src/transfer/export.js';
import { runImport } from '../../src/transfer/import.js';
import { planImport } from '../../src/transfer/plan.js';
import { Report, withAdvice } from '../../src/transfer/report.js';
import { fileStack } from '../support/fixtures.js';
import { scratchFolder } from '../support/processes.js';

/** Imports and exports in this process, on a database that is emptied before each test. */
export async function importer() {
  const stack = await fileStack({ shops: 0 });
  const folder = scratchFolder(stack.scope);
  const database = connectPostgres(stack.url);
  // Truncating would make new files for every index, which takes longer than most tests.
  const empty = () =>
    stack.sql.unsafe(`delete from shops; delete from categories; delete from breakwater.deleted_shops; delete from breakwater.revisions;
      delete from breakwater.deleted_categories;
      select setval(pg_get_serial_sequence(name, 'id'), 1, false) from unnest('{shops,categories}'::text[]) name`);
  beforeEach(empty);

  async function exported(options) {
    const output = new PassThrough();
    const [content] = await Promise.all([
      text(output),
      runExport(database, options, output).finally(() => output.end()),
    ]);
    return content;
  }

  return {
    stack,
    sql: stack.sql,
    addNode: stack.addNode,
    empty,
    exported,
    async load(
      content,
      { name = 'shops.csv', onProgress = () => {}, isSliced = false, keyId, ...options } = {},
    ) {
      writeFileSync(join(folder, name), content);
      const report = new Report();
      await runImport(database, await planImport(join(folder, name), options, database), report, {
        progress: onProgress,
        isSliced,
        keyId,
      });
      return {
        ...report,
        warnings: report.warnings.map(withAdvice),
        rejected: report.counts.rejected,
        said: report.notes.map(({ kind, line, reason }) => `${line} ${kind}: ${reason}`),
      };
    },
    /** The shops, without what is empty and what the database adds. */
    async stored() {
      const lines = (await exported({ format: 'jsonl' })).split('\n').filter(Boolean);
      const given = ([field, value]) =>
        !/^(id|source|version|createdAt|updatedAt)$/.test(field) &&
        value !== null &&
        value !== false &&
        value !== 'OPERATING' &&
        value.length !== 0;
      return lines.map((line) => Object.fromEntries(Object.entries(JSON.parse(line)).filter(given)));
    },
    head: async () => (await stack.sql`select count(*) from breakwater.inbox`)[0].count,
  };
}
